// Starts the Chromium at this path, so that it talks to the loopback interface and nothing else.
const { chromium } = require("playwright-core");

const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

module.exports = (executablePath) => chromium.launch({ executablePath, args });
