//! Pages keep to their caps and join to exactly the whole.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fastrand::Rng;
use rootbound::{Code, Grant};
use serde_json::{Value, json};

use super::texts::ENCODINGS;
use crate::support::{Agent, Scratch, content, holds, open};

/// Under a random cap, the pages' content.
fn paged(grant: Grant, random: &mut Rng, tool: &str, arguments: Value) -> String {
    let cap = if random.bool() { random.usize(4..30) } else { random.usize(30..400) };
    let by_chars = random.bool();
    let grant = if by_chars { grant.max_chars(cap as u64) } else { grant.max_bytes(cap as u64) };
    let pages: Vec<_> =
        open(grant.json(true)).pages(tool, arguments).iter().map(|page| content(&page.text)).collect();
    for page in &pages {
        assert!(if by_chars { page.chars().count() } else { page.len() } <= cap, "{page:?} is over {cap}");
    }
    pages.concat()
}

#[test]
fn any_range_of_any_text_comes_back_exactly() {
    for seed in 0..240 {
        let (scratch, mut random) = (Scratch::new(), Rng::with_seed(seed));
        let encoding = random.choice(ENCODINGS).unwrap();
        let line_ends = random.choice([&["\n"][..], &["\r\n"], &["\n", "\r\n", "\r"]]).unwrap();
        let text = encoding.random_text(&mut random, 25, line_ends);
        scratch.put("file", encoding.encode(&text));

        let numbered = random.bool();
        let number =
            |(number, line): (u32, &str)| if numbered { format!("{number}\t{line}") } else { line.into() };
        let lines: Vec<_> = (1..).zip(text.split_inclusive('\n')).map(number).collect();
        let (count, most) = (random.usize(1..30), random.bool().then(|| random.usize(1..30)));
        let (mut arguments, skipped) = match random.u8(..3) {
            0 => (json!({}), 0),
            1 => (json!({"start_line": count}), count - 1),
            _ => (json!({"tail": count}), lines.len().saturating_sub(count)),
        };
        (arguments["path"], arguments["max_lines"], arguments["line_numbers"]) =
            ("file".into(), most.into(), numbered.into());
        let expected: String = lines.iter().skip(skipped).take(most.unwrap_or(usize::MAX)).cloned().collect();
        assert_eq!(
            paged(scratch.grant(), &mut random, "read_file", arguments.clone()),
            expected,
            "{seed} {encoding:?} {arguments}"
        );
    }
}

#[test]
fn every_reading_tool_pages_to_its_whole() {
    for seed in 0..12 {
        let (scratch, mut random) = (Scratch::new(), Rng::with_seed(seed));
        let paths = ["a", "b/a", "b/c/d", "b.txt", "b-2/é", "../mounted/x/y"];
        for (path, encoding) in paths.into_iter().zip(ENCODINGS) {
            scratch.put(path, encoding.encode(&encoding.random_text(&mut random, 12, &["\n", "\r\n"])));
        }
        let grant = || scratch.grant().mount("b+", scratch.path("../mounted"));
        for (tool, arguments) in [
            ("read_files", json!({"paths": ["a", "missing", "b/a", "b-2/é", "b+/x/y"]})),
            ("list_dir", json!({"depth": 4})),
            ("glob", json!({"pattern": "*"})),
            ("grep", json!({"pattern": "plain", "context": seed % 3})),
            ("grep", json!({"pattern": "plain", "path": "b/a", "context": 1})),
            ("grep", json!({"pattern": "plain", "output": "count"})),
            ("grep", json!({"pattern": "plain", "output": "files"})),
            ("file_info", json!({"path": "a"})),
        ] {
            let whole = content(&open(grant().json(true)).ok(tool, arguments.clone()));
            assert_eq!(
                paged(grant(), &mut random, tool, arguments.clone()),
                whole,
                "{seed} {tool} {arguments}"
            );
        }
    }
}

#[test]
fn context_is_exact_across_chunks_and_pages() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(4));
    let lines: Vec<_> = (0..2500)
        .map(|_| if random.u8(..12) == 0 { "hit" } else { "x" }.to_owned() + &"-".repeat(400))
        .collect();
    let sandbox = open(scratch.put("file", lines.join("\n")).grant().json(true));
    let is_hit = |index: usize| lines.get(index).is_some_and(|line| line.starts_with("hit"));
    let expected: String = (0..lines.len())
        .filter(|index| (index.saturating_sub(3)..=index + 3).any(is_hit))
        .map(|index| {
            format!("file{0}{1}{0}{2}\n", if is_hit(index) { ':' } else { '-' }, index + 1, lines[index])
        })
        .collect();
    for max_results in [1, 7, 5000] {
        assert!(
            sandbox.whole("grep", json!({"pattern": "hit", "context": 3, "max_results": max_results}))
                == expected
        );
    }
}

#[test]
fn in_plain_text_the_notice_is_one_last_line_within_the_cap() {
    let scratch = Scratch::new();
    let text = "Zoë 日本語\n".repeat(300);
    let pages =
        open(scratch.put("file", &text).grant().max_chars(500)).pages("read_file", json!({"path": "file"}));
    let (last, cut) = pages.split_last().unwrap();
    let mut joined = String::new();
    for page in cut {
        let (content, notice) = page.text.rsplit_once('\n').unwrap();
        assert!((490..=500).contains(&page.text.chars().count()), "{}", page.text);
        holds(
            notice,
            &format!("[Showed bytes {}-{} of {} ", joined.len(), joined.len() + content.len(), text.len()),
        );
        holds(notice, page.cursor.as_ref().unwrap());
        joined += content;
    }
    assert_eq!(joined + &last.text, text);

    let exact = open(scratch.put("short", "x".repeat(20)).grant().max_chars(20));
    assert_eq!(exact.ok("read_file", json!({"path": "short"})), "x".repeat(20));
    let error = exact.ask("read_file", json!({"path": "file"})).unwrap_err();
    assert_eq!((error.code(), error.to_string().chars().count()), (Code::TooLarge, 20));
}

#[test]
fn a_cursor_notices_a_change_but_follows_a_growing_log() {
    let scratch = Scratch::new();
    let (sandbox, text) = (open(scratch.grant().max_bytes(4).json(true)), "0123456789".repeat(500));
    let after = |change: &dyn Fn()| {
        let cursor = scratch.put("log", &text).path("log");
        std::fs::File::open(cursor).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        let cursor = sandbox.ask("read_file", json!({"path": "log"})).unwrap().cursor;
        change();
        sandbox
            .ask("fetch_full_result", json!({"cursor": cursor}))
            .map(|page| content(&page.text))
            .map_err(|error| error.code())
    };
    assert_eq!(after(&|| _ = sandbox.append("log", "more").unwrap()), Ok("4567".into()));
    assert_eq!(after(&|| _ = scratch.put("log", &text[..100])), Err(Code::Changed));
    assert_eq!(
        after(&|| _ = scratch.put("log", [&text[..2500], "!", &text[2501..]].concat())),
        Err(Code::Changed)
    );
    assert_eq!(after(&|| _ = scratch.put("log", ["rewritten", &text].concat())), Err(Code::Changed));
    let replace = || {
        std::fs::rename(scratch.put("new", [&text, "more"].concat()).path("new"), scratch.path("log"))
            .unwrap()
    };
    assert_eq!(after(&replace), Err(Code::Changed));
}

#[test]
fn a_cursor_holds_no_state_and_no_authority() {
    let scratch = Scratch::new();
    let grant = || scratch.put("file", "0123456789").grant().max_bytes(5);
    let grants = [grant(), grant(), grant().deny("file"), grant().tools(["list_dir"])].map(open);
    let next = json!({"cursor": grants[0].ask("read_file", json!({"path": "file"})).unwrap().cursor});
    assert_eq!(grants[1].ok("fetch_full_result", next.clone()), "56789");
    grants[2].fails(Code::Denied, "fetch_full_result", next.clone());
    grants[3].fails(Code::InvalidArgument, "fetch_full_result", next);
}

#[test]
fn a_listing_resumes_after_a_path_that_is_gone() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("a", "").put("b/c", "").put("b/d", "").put("e", "").sandbox();
    let first = sandbox.ask("glob", json!({"pattern": "*", "max_results": 2})).unwrap();
    std::fs::remove_dir_all(scratch.path("b")).unwrap();
    assert_eq!(sandbox.ok("fetch_full_result", json!({"cursor": first.cursor})), "e\n");
}

#[test]
fn long_arguments_and_remarks_leave_room_for_content() {
    let scratch = Scratch::new();
    let paths: Vec<_> = (0..40).map(|number| format!("src/components/widgets/Widget{number}.tsx")).collect();
    paths
        .iter()
        .for_each(|path| _ = scratch.put(path, "text\n".repeat(20)).put(&format!("{path}.png"), "\0"));
    let pages = open(scratch.grant().max_chars(1000)).pages("read_files", json!({"paths": paths}));
    assert!(pages.iter().all(|page| page.cursor.as_ref().is_none_or(|cursor| cursor.len() < 400)));
    let pages = open(scratch.grant().max_chars(400)).pages("grep", json!({"pattern": "text"}));
    holds(&pages.last().unwrap().text, "Widget9.tsx");
}

#[test]
fn any_bytes_come_back_as_base64_page_by_page() {
    for seed in 0..40 {
        let (scratch, mut random) = (Scratch::new(), Rng::with_seed(seed));
        let bytes: Vec<_> = (0..random.usize(..300)).map(|_| random.u8(..)).collect();
        scratch.put("file", &bytes);
        let joined =
            paged(scratch.grant(), &mut random, "read_file", json!({"path": "file", "base64": true}));
        assert_eq!(STANDARD.decode(joined).unwrap(), bytes);
    }
    let scratch = Scratch::new();
    let agent = open(scratch.put("file", "Zoë, all of it").grant().max_bytes(8));
    let first = agent.ask("read_file", json!({"path": "file", "encoding": "base64"})).unwrap();
    holds(&first.text, "Wm/Dqywg\n[Showed bytes 0-6 of 15.");
    scratch.put("file", "Something else");
    agent.fails(Code::Changed, "fetch_full_result", json!({"cursor": first.cursor}));
    agent.fails(Code::InvalidArgument, "read_file", json!({"path": "file", "base64": true, "tail": 1}));
}
