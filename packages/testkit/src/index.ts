export { adapterContract, type ContractCase, type ContractOptions } from "./contract";
export { assertNothingLost, type Conversion, convertPlugin, snapshotOf } from "./plugin";
