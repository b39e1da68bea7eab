//! Words the advice on injecting data.

use ingrain::advice::InjectAdvice;

pub fn sentence(advice: &InjectAdvice) -> String {
    let text = match advice {
        InjectAdvice::GiveOwnFuse => "give the program's own with --sentinel-fuse",
        InjectAdvice::GiveWholeFuse => "give the whole fuse with --sentinel-fuse",
        InjectAdvice::MakeNodeBlob => {
            r#"write {"main": "SCRIPT", "output": "sea.blob"} to sea.json, run `node --experimental-sea-config sea.json`, and inject sea.blob"#
        }
        InjectAdvice::InjectForNode { name, segment: None } => &format!("name the data {name}"),
        InjectAdvice::InjectForNode { name, segment: Some(segment) } => {
            &format!("name the data {name}, and give --macho-segment-name {segment}")
        }
    };
    text.to_owned()
}
