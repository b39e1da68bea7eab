//! What becomes of a signature when its program changes.

use super::update::link_pair;
use super::{CCTOOLS, LD64_ARM, LLD_ARM, LLD_X86, NEEDS, assert_prints, find_command, judge, word};
use crate::support::{Scratch, Suite, cases};

const LC_CODE_SIGNATURE: u32 = 0x1d;
const ENTITLEMENTS: &str = "<plist><dict><key>com.apple.security.cs.allow-jit</key><true/></dict></plist>";

pub fn register(suite: &mut Suite) {
    cases!(suite, NEEDS:
        the_new_signature_is_the_one_that_llvm_makes,
        an_unsigned_program_stays_unsigned,
        the_identifier_and_entitlements_are_kept,
        a_real_signature_goes_only_when_asked,
    );
}

fn the_new_signature_is_the_one_that_llvm_makes(dir: &Scratch) {
    link_pair(dir, LLD_ARM, "");
    // llvm-objcopy also orders the symbols' names in its own way, so it has the first word too.
    dir.sh("llvm-objcopy-19 a.out && ingrain update a.out --name one large");
    dir.sh("mkdir llvm && llvm-objcopy-19 a.out llvm/a.out && cmp a.out llvm/a.out");
}

fn an_unsigned_program_stays_unsigned(dir: &Scratch) {
    link_pair(dir, LLD_X86, "");
    dir.sh("ingrain update a.out --name one large");
    assert!(!judge(dir, "a.out").contains("identifier"));
}

fn sign_with_entitlements(dir: &Scratch) {
    dir.write("entitlements", ENTITLEMENTS);
    let options = "-f -s - -i org.example.app --entitlements entitlements";
    dir.sh(&format!("CODESIGN_ALLOCATE={CCTOOLS}-codesign_allocate sigtool-codesign {options} a.out"));
}

fn the_identifier_and_entitlements_are_kept(dir: &Scratch) {
    link_pair(dir, LD64_ARM, "");
    sign_with_entitlements(dir);
    dir.sh("ingrain update a.out --name one large -o renamed");
    assert_prints(dir, "renamed", "large two");
    assert!(
        judge(dir, "renamed")
            .ends_with(&format!("identifier org.example.app\nflags 0x2\nentitlements {ENTITLEMENTS}\n"))
    );
}

fn a_real_signature_goes_only_when_asked(dir: &Scratch) {
    link_pair(dir, LD64_ARM, "");
    sign_with_entitlements(dir);
    // With no certificate at hand, give it the flags of a Developer ID signature: hardened, and not ad hoc.
    let mut program = dir.read("a.out");
    let signature = word(&program, find_command(&program, LC_CODE_SIGNATURE) + 8) as usize;
    let flags = signature + word(&program, signature + 16).swap_bytes() as usize + 12;
    program[flags..flags + 4].copy_from_slice(&0x1_0000u32.to_be_bytes());
    dir.write("a.out", program);

    dir.refuses("ingrain update a.out --name one large", 1, &["a.out", "--remove-signature"]);
    dir.sh("ingrain update a.out --name one large --remove-signature");
    // With no certificate, the hardened runtime or an entitlement could keep it from starting.
    assert!(judge(dir, "a.out").ends_with("flags 0x2\nentitlements \n"));
    assert_prints(dir, "a.out", "large two");
    sign_with_entitlements(dir);
    assert_prints(dir, "a.out", "large two");
}
