use super::*;

#[test]
fn prefixes_match_whole_names() {
    let after = |prefix, path| after(prefix, path, str::eq);
    assert_eq!(after("/srv/root", "/srv//./root/a/../b"), Some("a/../b"));
    assert_eq!(after("data", "./data"), Some(""));
    assert_eq!(after("/srv/root", "/srv/root-other/a"), None);
    assert_eq!(after("/srv/root", "/srv"), None);
}

/// The main root and two mounts. No host is there, so a test may locate only paths without `..`.
fn roots(windows: bool) -> &'static Roots {
    let aliases = [(".", "C:/Users/Zoë/my project"), ("team", "//server/share/x"), ("roads", "D:/Straße")];
    let settings = Settings {
        windows,
        aliases: aliases.map(|(root, alias)| (root.into(), alias.into())).into(),
        ..Settings::default()
    };
    // SAFETY: the handle is never used, nor dropped, since the roots are leaked.
    #[allow(unsafe_code, reason = "only a host makes real descriptors")]
    let preopens = aliases.map(|(name, _)| (unsafe { Descriptor::from_handle(1) }, name.into()));
    Box::leak(Box::new(Roots::of(preopens.into(), &settings)))
}

fn shown(roots: &Roots, path: &str) -> std::result::Result<String, Code> {
    roots.locate(path).map(|place| place.shown()).map_err(|error| error.code)
}

#[test]
fn each_spelling_of_a_drives_path_leads_to_the_file() {
    let roots = roots(true);
    for path in [
        r"src\A.rs",
        r".\src/A.rs",
        r"C:\Users\Zoë\my project\src\A.rs",
        r"C:\\Users\\Zoë\\my project\\src\\A.rs",
        "c:/USERS/ZOË/My Project/src/A.rs",
        r"\\?\C:\Users\Zoë\my project\src\A.rs",
        r"\\.\c:\Users\Zoë\my project\src\A.rs",
        r"\??\C:\Users\Zoë\my project\src\A.rs",
        "/C:/Users/Zoë/my project/src/A.rs",
        "/c/Users/Zoë/my project/src/A.rs",
        "/mnt/c/Users/Zoë/my project/src/A.rs",
        "/cygdrive/c/Users/Zoë/my project/src/A.rs",
        "file:///C:/Users/Zo%C3%AB/my%20project/src/A.rs",
        "file:///c%3A/Users/Zoë/my project/src/A.rs",
        "FILE://localhost/C:/Users/Zoë/my project/src/A.rs",
        "file:///c/Users/Zoë/my project/src/A.rs",
        r"file://C:\Users\Zoë\my project\src\A.rs",
    ] {
        assert_eq!(shown(roots, path).as_deref(), Ok("src/A.rs"), "{path}");
        // A path that is understood is no misspelling, and may be written to.
        assert_eq!(
            roots.locate_new(path).ok().map(|place| place.shown()).as_deref(),
            Some("src/A.rs"),
            "{path}"
        );
    }
}

#[test]
fn each_spelling_of_a_shares_path_leads_to_the_mount() {
    for path in [
        r"team\a",
        r"\\server\share\x\a",
        "//SERVER/Share/X/a",
        r"\\?\UNC\server\share\x\a",
        r"\\?\unc\server\share\x\a",
        "file://server/share/x/a",
        "file:////server/share/x/a",
        "file://///server/share/x/a",
        r"C:\Users\Zoë\my project\team\a",
    ] {
        assert_eq!(shown(roots(true), path).as_deref(), Ok("team/a"), "{path}");
    }
}

#[test]
fn other_drives_shares_and_devices_are_outside() {
    for path in [
        r"E:\Users\Zoë\my project\a",
        r"C:\Users\Zoë\my project 2\a",
        r"C:\",
        r"\Users\Zoë\my project\a",
        r"\",
        "/server/share/x/a",
        r"\\other\share\x\a",
        r"\\.\NUL",
        r"\\?\GLOBALROOT\Device\HarddiskVolume1\a",
        r"\\?\",
        "file:///e%3A/a",
        "file://",
        "D:/STRASSE/a",
    ] {
        assert_eq!(shown(roots(true), path), Err(Code::OUTSIDE_ROOT), "{path}");
    }
}

#[test]
fn a_path_from_a_drives_current_folder_is_refused() {
    for path in ["C:", "c:notes.txt", r"C:Users\Zoë\my project\a", r"\\?\C:a"] {
        let error = roots(true).locate(path).err().unwrap();
        assert!(error.code == Code::INVALID_ARGUMENT && error.message.contains("current folder"), "{path}");
    }
}

#[test]
fn backslashes_count_in_every_check_of_a_path() {
    let roots = roots(true);
    assert!(roots.locate(r"src\").ok().unwrap().wants_directory);
    assert_eq!(shown(roots, r"src\.rootbound-tmp-lock"), Err(Code::DENIED));
    for top in [r".\", r"c:\users\zoë\my project\"] {
        assert!(matches!(roots.locate_below_top(top), Ok(None)), "{top}");
    }
}

#[test]
fn without_the_setting_they_are_names() {
    let roots = roots(false);
    for path in [r"src\a", "C:/Users/Zoë/my project/a", "C:a", r"\\server\share\x\a"] {
        assert_eq!(shown(roots, path).as_deref(), Ok(path));
    }
    for path in ["/c/Users/Zoë/my project/a", "//SERVER/share/x/a"] {
        assert_eq!(shown(roots, path), Err(Code::OUTSIDE_ROOT), "{path}");
    }
}
