//! An output is written whole or not at all, and never over an input or under another format's extension.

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
fn no_command_writes_under_the_extension_of_another_format() {
    let folder = Folder::new();
    let commands = [
        ("embed cnn.btm", &["h", "H", "hpp", "c", "inc"][..]),
        ("plan cnn.btm", &["svg", "SVG"]),
        ("convert cnn.btm", &["btm", "safetensors"]),
    ];
    let foreign = ["rs", "py", "png", "pdf", "bin", "h.gz"];
    for (command, own) in commands {
        for extension in commands.iter().flat_map(|(_, extensions)| *extensions).chain(&foreign) {
            let name = format!("other.{extension}");
            folder.write(&name, "precious");
            if own.contains(extension) {
                folder.run(&format!("{command} -o {name}"));
                assert!(folder.read(&name) != b"precious");
            } else {
                folder.refuses(&format!("{command} -o {name}"), &format!("must end in .{}", own[0]));
            }
        }
    }
    folder.refuses("embed cnn.btm -o new.npy", ".h, .hh, .hpp, .hxx, .inc, .inl, .c, .cc, .cpp or .cxx");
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
    fn a_link_does_not_lead_to_a_file_of_another_format() {
        let folder = Folder::new();
        folder.write("other.btm", folder.read("cnn.btm"));
        for (command, link) in
            [("embed", "a.h"), ("embed", "a"), ("plan", "a.svg"), ("convert", "a.safetensors")]
        {
            symlink("other.btm", folder.path(link)).unwrap();
            folder.refuses(&format!("{command} cnn.btm -o {link}"), "other.btm, whose name must end in");
        }
    }

    #[test]
    fn a_device_needs_no_extension() {
        assert!(Folder::new().run("plan cnn.btm -o /dev/stdout").starts_with("<svg"));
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
