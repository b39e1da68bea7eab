//! Words the advice on files that look like secrets.

use ingrain::advice::SecretAdvice;

pub fn sentence(advice: &SecretAdvice) -> String {
    let glob = advice.glob.replace('\'', "?");
    format!("leave each out, as with --exclude '{glob}', or pack it on purpose, as with --allow-secret '{glob}'")
}
