export { Avatar } from './avatar.js';
export { Crowd, type Models } from './crowd.js';
