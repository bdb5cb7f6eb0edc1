import { startPracticeChain } from '../../src/practice/chain/index.ts';
import { chainContract } from './contract.js';

chainContract(startPracticeChain);
