// Starts ./server, and visits its sites in Chromium, whose path is the argument.
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { writeFileSync } = require("node:fs");
const launch = require("./launch.js");

async function withServer(port, mode, visit) {
  const server = spawn("./server", [port, mode], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    return await visit(String((await once(server.stdout, "data"))[0]).trim());
  } finally {
    server.kill();
    await once(server, "exit");
  }
}

async function readManual(page, top) {
  const heading = (text) => page.locator("h1", { hasText: text }).waitFor();
  await page.goto(top);
  await page.waitForFunction(() => document.querySelector("#app").__vue_app__);
  await page.click("text=About us");
  await heading("About");
  assert.equal(page.url(), `${top}/about`);
  assert.equal((await page.reload()).status(), 200);
  await heading("About");
  await page.goto(`${top}/guide`);
  await heading("Größe");
  assert.equal((await page.goto(`${top}/no/such/page`)).status(), 404);
  await heading("PAGE NOT FOUND");

  await page.goto(`${top}/old`);
  assert.equal(await page.textContent("p"), "café");
}

async function play(page, top) {
  await page.goto(`${top}/game/players/chart.js`);
  const expected = { answer: 42, level: "größe", width: 7, color: "rgb(1, 2, 3)", isIsolated: true, missing: 404 };
  assert.deepEqual(await page.evaluate(() => window.started), expected);
}

// The version that the page's script sets, and whether the browser asked the server for that script.
async function render(page, top) {
  await page.goto("about:blank");
  await page.goto(`${top}/rendered`);
  return page.evaluate(() => {
    const script = performance.getEntriesByType("resource").find((entry) => entry.name.includes("version.js"));
    return [window.version, script.transferSize > 0];
  });
}

(async () => {
  const browser = await launch(process.argv[2]);
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(120000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    for (const mode of ["packed", "live"]) {
      await withServer("0", mode, (top) => readManual(page, top).then(() => play(page, top)));
    }

    const port = await withServer("0", "packed", async (top) => {
      assert.deepEqual(await render(page, top), [1, true]);
      assert.deepEqual(await render(page, top), [1, false]);
      return new URL(top).port;
    });
    writeFileSync("new.js", "window.version = 2;");
    execFileSync("ingrain", ["update", "server", "--name", "site", "version.js=new.js"]);
    await withServer(port, "packed", async (top) => assert.deepEqual(await render(page, top), [2, true]));
    assert.deepEqual(faults, []);
    console.log("passed");
  } finally {
    await browser.close();
  }
})();
