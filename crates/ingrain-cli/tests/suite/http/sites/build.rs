fn main() -> ingrain::Result<()> {
    ingrain::Build::new().input("site").compress("br").compile("site")?;
    ingrain::Build::new().input("game/dist").compress("br").compile("game")
}
