const { exports: wasm } = new WebAssembly.Instance(new WebAssembly.Module(require('fs').readFileSync('a.wasm')));
const size = new DataView(wasm.memory.buffer).getUint32(wasm.shown_size.value, true);
console.log(`${Buffer.from(wasm.memory.buffer, wasm.shown.value, size)} ${'hidden' in wasm}`);
