//! An output is written whole or not at all, and never over an input.

use crate::folder::Folder;

#[test]
fn no_command_replaces_its_input() {
    let folder = Folder::new();
    folder.run("convert cnn.btm -o weights.safetensors");
    for arguments in
        ["plan cnn.btm", "embed cnn.btm", "convert cnn.btm", "convert weights.safetensors --into cnn.btm"]
    {
        folder.refuses(&format!("{arguments} -o ./cnn.btm"), "would replace its own input");
    }
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let folder = Folder::new();
    folder.refuses("embed cnn.btm -o absent/model.h", "cannot write absent/model.h");
    std::fs::create_dir(folder.path("folder.svg")).unwrap();
    folder.refuses("plan cnn.btm -o folder.svg", "cannot write folder.svg");

    folder.write("kept.h", "precious");
    let mut permissions = folder.path("kept.h").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("kept.h"), permissions).unwrap();
    folder.refuses("embed cnn.btm -o kept.h", "read-only");
}

#[test]
fn a_closed_pipe_ends_the_tool_quietly() {
    let folder = Folder::new();
    let closed = || std::io::pipe().unwrap().1;
    for arguments in ["inspect cnn.btm", "embed cnn.btm -o -", "plan cnn.btm -o -", "--help"] {
        let output = folder.tool(arguments).stdout(closed()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
    assert_eq!(folder.tool("inspect absent").stderr(closed()).status().unwrap().code(), Some(1));
}

#[cfg(unix)]
mod unix {
    use crate::folder::{Folder, text};
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn a_write_that_fails_part_way_keeps_the_old_file() {
        let folder = Folder::new();
        folder.write("model.h", "the old header");
        let before = folder.snapshot();
        // As a full disk would, the limit stops the write after its first block.
        let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" embed cnn.btm -o model.h";
        let output =
            folder.command("sh").args(["-c", script, env!("CARGO_BIN_EXE_baretensor")]).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(text(output.stderr).starts_with("error: cannot write model.h: File too large"));
        assert!(folder.snapshot() == before);
    }

    #[test]
    fn links_do_not_lead_to_a_lost_input() {
        let folder = Folder::new();
        let model = folder.read("cnn.btm");
        symlink("cnn.btm", folder.path("soft.h")).unwrap();
        folder.refuses("embed cnn.btm -o soft.h", "would replace its own input");
        fs::hard_link(folder.path("cnn.btm"), folder.path("hard.h")).unwrap();
        folder.run("embed cnn.btm -o hard.h");
        assert!(folder.read("cnn.btm") == model);
    }

    #[test]
    fn a_replaced_file_keeps_its_mode_and_the_link_to_it() {
        let folder = Folder::new();
        folder.write("real.svg", "old");
        fs::set_permissions(folder.path("real.svg"), fs::Permissions::from_mode(0o640)).unwrap();
        symlink("real.svg", folder.path("link.svg")).unwrap();
        folder.run("plan cnn.btm -o link.svg");
        assert!(folder.path("link.svg").is_symlink() && folder.read("real.svg").starts_with(b"<svg"));
        assert_eq!(folder.path("real.svg").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
