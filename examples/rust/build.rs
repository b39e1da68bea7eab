fn main() -> ingrain::Result<()> {
    ingrain::Build::new().input("assets").compile("assets")
}
