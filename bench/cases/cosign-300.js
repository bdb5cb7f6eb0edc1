import { compareSigners } from '../parts/signing.js';

export default () => compareSigners(300);
