export { Avatar, type Posed } from './avatar.js';
export { Crowd, type Models } from './crowd.js';
