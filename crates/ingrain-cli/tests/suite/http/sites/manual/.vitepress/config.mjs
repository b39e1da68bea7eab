export default {
  title: "Manual",
  cleanUrls: true,
  outDir: "../site",
};
