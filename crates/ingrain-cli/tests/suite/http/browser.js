// Arguments: Chromium, the server's URL, and for each visit BUNDLE,PAGE'S CODING,SCRIPT'S CODING.
// Prints the name of each bundle that passes.
const assert = require("node:assert/strict");
const launch = require("./launch.js");

const [executablePath, server, ...visits] = process.argv.slice(2);
const PARTS = ["", "swagger-ui.css", "swagger-ui-bundle.js", "swagger-ui-standalone-preset.js", "api.json"];

const is = (status) => (response) => response.statusCode === status;

// The responses as they came over the wire. The page itself would see a 304 as the 200 from its cache.
async function record(page) {
  const session = await page.context().newCDPSession(page);
  const urls = new Map();
  const responses = [];
  session.on("Network.requestWillBeSent", ({ requestId, request }) => urls.set(requestId, request.url));
  session.on("Network.responseReceivedExtraInfo", (response) => responses.push(response));
  await session.send("Network.enable");
  // These events can arrive after the page has used the response.
  return async (url, wanted) => {
    for (let tries = 0; tries < 600; tries++) {
      const found = responses.find((response) => urls.get(response.requestId) === url && wanted(response));
      if (found) return found;
      await page.waitForTimeout(50);
    }
    assert.fail(`${url} did not get the expected response`);
  };
}

// Runs in the page.
async function seek(seconds) {
  const audio = Object.assign(new Audio(), { preload: "metadata", muted: true, src: "sound.wav" });
  const event = (name) =>
    new Promise((resolve, reject) => {
      audio.addEventListener(name, resolve);
      audio.addEventListener("error", () => reject(new Error(audio.error.message)));
      setTimeout(() => reject(new Error(`no ${name} event`)), 60000);
    });
  await event("loadedmetadata");
  audio.currentTime = seconds;
  await event("seeked");
  return [audio.duration, audio.currentTime, audio.seekable.end(0)];
}

async function visit(browser, name, codings) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const responseTo = await record(page);
  const top = `${server}/${name}/`;
  const rendered = () => page.locator(".opblock-summary-path", { hasText: "/größe" }).waitFor();

  // The page's links are relative, so it works only after the redirect.
  await page.goto(`${server}/${name}`);
  assert.equal(page.url(), top);
  await rendered();
  assert.ok(await page.evaluate(() => document.styleSheets[0].cssRules.length > 100));
  const codingOf = async (part) => (await responseTo(top + part, is(200))).headers["content-encoding"] ?? "identity";
  assert.deepEqual([await codingOf(""), await codingOf("swagger-ui-bundle.js")], codings);

  await page.reload();
  await rendered();
  for (const part of PARTS) await responseTo(top + part, is(304));

  assert.deepEqual(await page.evaluate(seek, 590), [600, 590, 600]);
  const isNearTheEnd = (response) => /^bytes 9\d{6}-/.test(response.headers["content-range"]);
  assert.equal((await responseTo(`${top}sound.wav`, isNearTheEnd)).statusCode, 206);

  await assert.rejects(page.addScriptTag({ url: "gone" }));
  await responseTo(`${top}gone`, is(404));
  await page.goto(`${top}ann@example.com`);
  await rendered();

  assert.deepEqual(faults, []);
  await page.close();
}

(async () => {
  const browser = await launch(executablePath);
  try {
    for (const [name, ...codings] of visits.map((text) => text.split(","))) {
      await visit(browser, name, codings);
      console.log(name);
    }
  } finally {
    await browser.close();
  }
})();
