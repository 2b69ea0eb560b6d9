// This file is CommonJS because every bundler follows a `require` of JSON, and Node 20.5 cannot import JSON.

exports.SDK_VERSION = parseInt(require("ai/package.json").version);
