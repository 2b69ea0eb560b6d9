use super::{HELVETICA, assert_survives_changes, at, pdf, plain};

/// Rows from the top, 20 points apart, with cells 100 points apart.
fn cells(rows: &[&[&str]]) -> String {
    let row = |(y, cells): (i32, &&[&str])| {
        (0..).zip(*cells).map(|(x, text)| at(100 * x + 5, 185 - 20 * y, text)).collect::<String>()
    };
    (0..).zip(rows).map(row).collect()
}

fn rules(verticals: &[i32], horizontals: &[i32]) -> String {
    let (right, bottom) = (verticals[verticals.len() - 1], horizontals[horizontals.len() - 1]);
    let stroked = verticals.iter().map(|x| format!("{x} 200 m {x} {bottom} l S "));
    stroked.chain(horizontals.iter().map(|y| format!("0 {y} {right} 0.5 re f "))).collect()
}

const SPARSE: [&[&str]; 4] =
    [&["Item", "In", "Out"], &["nails", "", "7"], &["bolts", "12", ""], &["", "3", "4"]];
const SPARSE_TABLE: &str =
    "| Item | In | Out |\n| --- | --- | --- |\n| nails |  | 7 |\n| bolts | 12 |  |\n|  | 3 | 4 |";

#[test]
fn an_empty_cell_shifts_nothing() {
    let ruled = rules(&[0, 100, 200, 300], &[200, 180, 160, 140, 120]) + &cells(&SPARSE);
    for content in [cells(&SPARSE), ruled] {
        assert_eq!(plain(&content), SPARSE_TABLE);
        assert_eq!(plain(&format!("0 1 -1 0 500 0 cm {content}")), SPARSE_TABLE);
    }
}

#[test]
fn rules_need_not_part_every_row_or_column() {
    assert_eq!(plain(&(rules(&[0, 100, 200, 300], &[200, 180, 120]) + &cells(&SPARSE))), SPARSE_TABLE);
    assert_eq!(plain(&(rules(&[0, 100, 300], &[200, 180, 120]) + &cells(&SPARSE))), SPARSE_TABLE);
}

#[test]
fn a_title_need_not_overlap_its_numbers() {
    let numbers = [at(5, 165, "a"), at(170, 165, "1"), at(270, 165, "2"), at(5, 145, "b"), at(270, 145, "3")];
    let expected = "| Item | In | Out |\n| --- | --- | --- |\n| a | 1 | 2 |\n| b |  | 3 |";
    let content = cells(&SPARSE[..1]) + &numbers.concat();
    assert_eq!(plain(&(rules(&[0, 100, 200, 300], &[200, 180, 160, 140]) + &content)), expected);
    assert_eq!(plain(&content), expected);
}

#[test]
fn wrapped_cells_are_one_row() {
    let row = [at(5, 168, "long"), at(5, 156, "name"), at(105, 168, "5")];
    let content = cells(&[&["Item", "In"]]) + &row.concat();
    let expected = "| Item | In |\n| --- | --- |\n| long name | 5 |";
    assert_eq!(plain(&content), expected);
    assert_eq!(plain(&(rules(&[0, 100, 200], &[200, 180, 150]) + &content)), expected);
}

#[test]
fn a_table_may_be_drawn_column_by_column() {
    let first = [at(0, 40, "Item"), at(0, 28, "a"), at(0, 16, "b"), at(0, 4, "c"), at(0, -8, "d")];
    let second = [at(90, 40, "In"), at(90, 28, "1"), at(90, 4, "3"), at(90, -8, "4")];
    let expected = "| Item | In |\n| --- | --- |\n| a | 1 |\n| b |  |\n| c | 3 |\n| d | 4 |";
    assert_eq!(plain(&(first.concat() + &second.concat())), expected);
}

#[test]
fn columns_of_text_are_no_table() {
    let column = |x| [40, 28, 16].map(|y| at(x, y, &format!("one of 3 lines that start at {x}"))).concat();
    let text = plain(&(column(0) + &column(200)));
    assert!(!text.contains('|') && text.contains("at 0\n\none"), "{text}");
}

#[test]
fn a_merged_cell_is_its_first_row_and_column() {
    let frame =
        "0 140 300 60 re 100 200 m 100 140 l 200 180 m 200 140 l 0 180 m 300 180 l 100 160 m 300 160 l S ";
    let values = cells(&[&[], &["", "1", "2"], &["", "3", "4"]]);
    let content =
        [frame, &at(5, 185, "Site"), &at(188, 185, "Count"), &at(5, 156, "North"), &values].concat();
    assert_eq!(plain(&content), "| Site | Count |  |\n| --- | --- | --- |\n| North | 1 | 2 |\n|  | 3 | 4 |");
}

/// A header and three rows, with one cell over all three in the last column.
fn spanning_cell(lines: &str) -> String {
    let frame = "0 120 300 80 re 100 200 m 100 120 l 200 200 m 200 120 l 0 180 m 300 180 l 0 160 m 200 160 l 0 140 m 200 140 l S ";
    let first = cells(&[&["Term", "Rate", "Fee"], &["one", "4"]]);
    plain(&[frame, &first, lines, &cells(&[&[], &[], &["two", "5"], &["three", "6"]])].concat())
}

#[test]
fn a_cell_that_spans_rows_is_in_its_first_wherever_its_text_stands() {
    let table = |fee| {
        format!(
            "| Term | Rate | Fee |\n| --- | --- | --- |\n| one | 4 | {fee} |\n| two | 5 |  |\n| three | 6 |  |"
        )
    };
    assert_eq!(
        spanning_cell(&[at(205, 152, "1.5%"), at(205, 140, "partial")].concat()),
        table("1.5% partial")
    );
    assert_eq!(spanning_cell(&at(205, 145, "12")), table("12"));
    assert_eq!(spanning_cell(&at(205, 125, "12")), table("12"));

    let first = cells(&[&["Term", "Rate", "Fee"], &["one", "4"]]);
    let unruled = [first, at(205, 145, "12"), cells(&[&[], &[], &["two", "5"], &["three", "6"]])];
    assert_eq!(plain(&unruled.concat()), table("12"));
}

#[test]
fn a_lone_value_that_is_drawn_with_its_row_stays_there() {
    let rows: [&[&str]; 4] = [&["Term", "Rate", "Fee"], &["one", "4"], &["two", "5", "12"], &["three", "6"]];
    assert!(plain(&cells(&rows)).contains("| one | 4 |  |\n| two | 5 | 12 |"));
}

#[test]
fn a_row_that_is_drawn_from_the_right_keeps_its_value() {
    let above = cells(&[&["Term", "Rate", "Fee"], &["one", "4"]]);
    let row = [at(205, 145, "12"), at(105, 145, "5"), at(5, 145, "two")].concat();
    let text = plain(&[above, row, cells(&[&[], &[], &[], &["three", "6"]])].concat());
    assert!(text.contains("| one | 4 |  |\n| two | 5 | 12 |"), "{text}");
}

#[test]
fn unsure_columns_keep_their_layout() {
    let row = |y, label, one, other| [at(0, y, label), at(100, y, one), at(130, y, other)].concat();
    let content = [row(40, "a", "1", "2"), row(28, "b", "3", "4"), at(0, 16, "c"), at(100, 16, "5555555")];
    let expected = "```\na                   1     2\nb                   3     4\nc                   5555555\n```\n\n\
        [Columns are not sure, so a table is kept as it is laid out: page 1.]";
    assert_eq!(plain(&content.concat()), expected);
}

#[test]
fn no_change_of_a_table_panics() {
    let content = format!("/F 10 Tf {}{}", rules(&[0, 100, 200, 300], &[200, 180, 160, 120]), cells(&SPARSE));
    assert_survives_changes(&pdf(&[&content], HELVETICA, "null"), 500);
}

#[test]
fn no_scatter_of_words_and_rules_panics_or_loses_a_word() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut content = String::new();
        let mut slots: Vec<_> = (0..72).collect();
        random.shuffle(&mut slots);
        for (number, slot) in (100..130).zip(slots) {
            let (x, y) = (slot % 8 * 45 + random.i32(0..9), slot / 8 * 12);
            content += &at(x, y, &format!("{}{number}", ["", "w", "a b "][random.usize(..3)]));
            let (width, height) = (random.i32(0..4) * 60, random.i32(0..4) * 24);
            content += &format!(
                "{} {} {width} {height} re {} ",
                x / 60 * 60,
                y - 3,
                if random.u8(..6) == 0 { "S" } else { "n" }
            );
        }
        let text = plain(&content);
        assert!((100..130).all(|number| text.contains(&number.to_string())), "{content}\n{text}");
    }
}
