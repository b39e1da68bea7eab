// Loads its parts as a game engine does, and leaves what it found in `window.started`.
async function start() {
  const { instance } = await WebAssembly.instantiateStreaming(fetch("/game/engine.wasm.gz"));
  const picture = Object.assign(new Image(), { src: "/game/logo.svgz" });
  await picture.decode();
  return {
    answer: instance.exports.answer(),
    level: (await import("./level.js")).name,
    width: picture.naturalWidth,
    color: getComputedStyle(document.body).color,
    isIsolated: crossOriginIsolated,
    missing: (await fetch("/game/levels/9")).status,
  };
}

window.started = start();
