// A bundler gives a CommonJS package's named exports only to a static import, so this file is what loads on demand.
export { HttpProxyAgent } from "http-proxy-agent";
export { HttpsProxyAgent } from "https-proxy-agent";
