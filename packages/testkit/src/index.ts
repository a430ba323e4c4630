export { adapterContract, type ContractCase, type ContractOptions } from "./contract";
