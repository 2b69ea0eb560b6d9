use super::{HELVETICA, at, page_text, plain, stream};

type Text = (i32, i32, String);

fn texts(list: &[(i32, i32, &str)]) -> Vec<Text> {
    list.iter().map(|(x, y, text)| (*x, *y, (*text).into())).collect()
}

/// Lines 12 points apart.
fn block<T: ToString>(x: i32, top: i32, lines: &[T]) -> Vec<Text> {
    (0..).zip(lines).map(|(index, line)| (x, top - 12 * index, line.to_string())).collect()
}

fn prose(name: &str, count: usize) -> Vec<String> {
    (0..count).map(|line| format!("and so the {name} text runs on {line}")).collect()
}

fn drawn(texts: &[Text]) -> String {
    texts.iter().map(|(x, y, text)| at(*x, *y, text)).collect()
}

/// Draws `texts` as given, backwards, row by row, column by column and shuffled, on an upright and a turned page.
#[track_caller]
fn assert_reads_in_any_order(mut texts: Vec<Text>, expected: &str) {
    let mut contents = vec![drawn(&texts)];
    texts.reverse();
    contents.push(drawn(&texts));
    texts.sort_by_key(|(x, y, _)| (-y, *x));
    contents.push(drawn(&texts));
    texts.sort_by_key(|(x, y, _)| (*x, -y));
    contents.push(drawn(&texts));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..8 {
        random.shuffle(&mut texts);
        contents.push(drawn(&texts));
    }
    for content in contents {
        assert_eq!(plain(&content), expected, "{content}");
        assert_eq!(plain(&format!("0 1 -1 0 800 0 cm {content}")), expected, "{content}");
    }
}

#[test]
fn a_label_stays_beside_its_value() {
    let labels = block(0, 700, &["Invoice no.", "Customer no.", "Date"]);
    let values = block(100, 700, &["5001", "77", "3 May"]);
    let expected = "| Invoice no. | 5001 |\n| --- | --- |\n| Customer no. | 77 |\n| Date | 3 May |";
    assert_reads_in_any_order([labels, values].concat(), expected);
    assert_reads_in_any_order(
        texts(&[(0, 0, "Town:"), (30, 0, "Bath"), (200, 0, "Page 1")]),
        "Town: Bath Page 1",
    );
}

#[test]
fn items_run_from_the_top() {
    let page = [
        block(0, 700, &["Item", "Nails", "Bolts", "Glue"]),
        block(100, 700, &["Count", "3", "4", "5"]),
        block(200, 700, &["Price", "1.50", "2.50", "3.50"]),
        texts(&[(0, 760, "Invoice"), (0, 40, "Thank you")]),
    ];
    let table = "| Item | Count | Price |\n| --- | --- | --- |\n| Nails | 3 | 1.50 |\n| Bolts | 4 | 2.50 |\n| Glue | 5 | 3.50 |";
    assert_reads_in_any_order(page.concat(), &format!("Invoice\n\n{table}\n\nThank you"));
}

#[test]
fn addresses_side_by_side_stay_blocks() {
    let (payer, receiver) =
        (["Ada King", "Mill Lane 4", "12345 Lowtown"], ["Bo Ltd", "9 Elm Road", "Upton, PA 18000"]);
    let expected = format!("{}\n\n{}", payer.join("\n"), receiver.join("\n"));
    assert_reads_in_any_order([block(0, 700, &payer), block(250, 700, &receiver)].concat(), &expected);
}

#[test]
fn columns_are_read_down_between_a_title_and_a_footer() {
    let (title, footer) =
        ("A title that is long enough to span the columns ".repeat(2), "a footer ".repeat(11));
    for names in [&["first", "second"][..], &["first", "second", "third"]] {
        let mut page = texts(&[(0, 730, &title), (0, 500, &footer)]);
        let mut expected = vec![title.trim().to_owned()];
        for (index, name) in (0..).zip(names) {
            let lines = prose(name, 6);
            page.extend(block(170 * index, 700, &lines));
            expected.push(lines.join("\n"));
        }
        expected.push(footer.trim().into());
        assert_reads_in_any_order(page, &expected.join("\n\n"));
    }
}

#[test]
fn columns_run_on_past_a_blank_line_that_both_have() {
    let parts = [(0, 700, "first"), (0, 630, "second"), (200, 700, "third"), (200, 630, "fourth")];
    let mut page: Vec<_> = parts.iter().flat_map(|(x, top, name)| block(*x, *top, &prose(name, 4))).collect();
    page.extend(texts(&[(0, 760, "Journal"), (300, 760, "Page 7")]));
    let expected = parts.map(|(.., name)| prose(name, 4).join("\n")).join("\n\n");
    assert_reads_in_any_order(page, &format!("Journal Page 7\n\n{expected}"));
}

#[test]
fn a_table_above_columns_is_not_cut_at_their_gutter() {
    let (left, right) = (prose("first", 5), prose("second", 5));
    let table = [block(0, 760, &["Item", "Nails", "Bolts"]), block(200, 760, &["Count", "3", "4"])].concat();
    let page = [table, block(0, 690, &left), block(200, 690, &right)].concat();
    let table = "| Item | Count |\n| --- | --- |\n| Nails | 3 |\n| Bolts | 4 |";
    assert_reads_in_any_order(page, &[table, &left.join("\n"), &right.join("\n")].join("\n\n"));
}

#[test]
fn long_cells_beside_numbers_are_no_columns_of_prose() {
    let page = [
        block(0, 700, &prose("first", 4)),
        block(200, 700, &prose("second", 4)),
        block(400, 700, &[5, 6, 7, 8]),
    ];
    let row = |line: usize| {
        format!("| {} | {} | {} |", prose("first", 4)[line], prose("second", 4)[line], line + 5)
    };
    let mut page = page.concat();
    page.sort_by_key(|(x, y, _)| (-y, *x));
    let text = plain(&drawn(&page));
    assert!((0..4).all(|line| text.contains(&row(line))), "{text}");
}

#[test]
fn a_value_that_is_drawn_later_lands_on_its_line() {
    let form = [at(0, 700, "Name ____________ Town ____________"), at(0, 680, "Sign below"), "/X Do".into()];
    let values = stream("/Subtype /Form", &[at(130, 702, "Bath"), at(35, 702, "Ada")].concat());
    let expected = "Name ____________ Ada Town ____________ Bath\n\nSign below";
    assert_eq!(page_text(&form.concat(), HELVETICA, &values), expected);
}

#[test]
fn a_table_with_rules_takes_its_place_among_the_lines() {
    let rules = "0 160 200 40 re 100 160 m 100 200 l 0 180 m 200 180 l S ";
    let cells = texts(&[
        (0, 140, "Below"),
        (5, 185, "a"),
        (105, 185, "b"),
        (5, 165, "1"),
        (105, 165, "2"),
        (0, 210, "Above"),
    ]);
    assert_eq!(
        plain(&[rules, &drawn(&cells)].concat()),
        "Above\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\nBelow"
    );
}

#[test]
fn right_to_left_columns_start_at_the_right() {
    let font = "<< /DescendantFonts [<< /DW 500 >>] /ToUnicode 4 0 R >>";
    let map = stream("", "1 beginbfrange <0001> <0002> <05D0> endbfrange");
    let line = |x, y, code: &str| {
        format!("1 0 0 1 {x} {y} Tm [{}] TJ ", format!("<{}> -300 ", code.repeat(4)).repeat(5))
    };
    let content: String = [700, 688, 676, 664].map(|y| line(0, y, "0002") + &line(150, y, "0001")).concat();
    let column = |word: &str| vec![[word; 5].join(" "); 4].join("\n");
    assert_eq!(page_text(&content, font, &map), format!("{}\n\n{}", column("אאאא"), column("בבבב")));
}

#[test]
fn turned_text_parts_no_line() {
    let content = [at(0, 700, "Total"), "0 1 -1 0 -20 690 Tm (stamp) Tj ".into(), at(100, 700, "12")];
    assert_eq!(plain(&content.concat()), "Total 12\n\nstamp");
}

#[test]
fn a_page_of_very_many_gutters_loses_no_word() {
    let mut random = fastrand::Rng::with_seed(1);
    let word = |index: i32| (index % 150 * 40 + random.i32(0..20), index / 150 * 9, "w".to_owned());
    let page: Vec<_> = (0..15_000).map(word).collect();
    assert_eq!(plain(&drawn(&page)).matches('w').count(), page.len());
}
