//! Words the advice on linking the program again, so that it can be changed.

use ingrain::advice::LinkAdvice;

pub fn sentence(advice: &LinkAdvice) -> String {
    let text = match advice {
        LinkAdvice::Reserve { size } => &format!("link it with --reserve {}K", size.div_ceil(1024)),
        LinkAdvice::ReserveOrDropSections => "link it with fewer sections, or with --reserve",
        LinkAdvice::PadHeader => "link with -Wl,-headerpad,0x1000",
        LinkAdvice::ReserveOrPadHeader => {
            "link with -Wl,-headerpad,0x1000, or give the data room to grow with --reserve"
        }
        LinkAdvice::AvoidFolding => "link without --icf",
        LinkAdvice::LinkUpdatable => {
            "to change data at any size, link it with `ingrain embed --updatable` or `ingrain pack`"
        }
        LinkAdvice::LinkInsteadOfInjecting => {
            "link the data in with `ingrain embed --updatable --reserve SIZE` instead"
        }
    };
    text.to_owned()
}
