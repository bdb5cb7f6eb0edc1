import { chainContract } from '../../chain/contract.js';
import { startRealChain } from '../../stack/real-chain.js';

chainContract(startRealChain);
