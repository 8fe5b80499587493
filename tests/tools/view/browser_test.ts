// Uses the page as a person does, in Chromium.
import './binding_test';
import './file_test';
import './recording_test';
import './room_test';
