//! A PDF's pages as images, from the real renderer.

use image::{ImageFormat, RgbImage};
use rootbound::{Code, Output, internal};
use serde_json::json;

use super::files::{docx, paragraph, stream};
use crate::support::images::image;
use crate::support::{Agent, Scratch, holds, open};

const SCAN: &str = "q 600 0 0 800 0 0 cm /Scan Do Q";
const TEXT: &str = "BT /Latin 40 Tf 100 700 Td (A line of words that anyone can read) Tj ET";

/// Each page is 600 by 800 points. The picture `Scan` is red on the left and blue on the right.
fn pdf(pages: &[&str], noise: u8) -> Vec<u8> {
    let jpeg = image(ImageFormat::Jpeg, 1200, 1600, noise);
    let picture = "/Subtype /Image /Width 1200 /Height 1600 /ColorSpace /DeviceRGB /BitsPerComponent 8";
    let start = format!("<< {picture} /Filter /DCTDecode /Length {} >>\nstream\n", jpeg.len());
    let japanese = "/Subtype /Type0 /BaseFont /Ryumin-Light /Encoding /UniJIS-UCS2-H /DescendantFonts [<< \
        /Subtype /CIDFontType0 /BaseFont /Ryumin-Light /FontDescriptor << /Flags 6 >> \
        /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>]";
    let fonts = format!("/Latin << /Subtype /Type1 /BaseFont /Helvetica >> /Japanese << {japanese} >>");
    let shared =
        format!("/MediaBox [0 0 600 800] /Resources << /Font << {fonts} >> /XObject << /Scan 3 0 R >> >>");
    let kids: String = (0..pages.len()).map(|index| format!("{} 0 R ", 4 + 2 * index)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} {shared} >>", pages.len()).into_bytes(),
        [start.as_bytes(), &jpeg, b"\nendstream"].concat(),
    ];
    for content in pages {
        let page = format!("<< /Type /Page /Parent 2 0 R /Contents {} 0 R >>", objects.len() + 2);
        objects.extend([page.into_bytes(), stream("", content)]);
    }
    let mut file = b"%PDF-1.7\n".to_vec();
    for (number, object) in (1..).zip(&objects) {
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    [&file[..], b"trailer\n<< /Root 1 0 R >>\n%%EOF\n"].concat()
}

fn images(output: &Output) -> Vec<RgbImage> {
    let decode = |file: &rootbound::Attachment| {
        let format = ImageFormat::from_mime_type(&file.media_type).unwrap();
        image::load_from_memory_with_format(&file.bytes, format).unwrap().into_rgb8()
    };
    output.attachments.iter().map(decode).collect()
}

fn is_the_scan(image: &RgbImage) -> bool {
    let [left, right] =
        [1, 3].map(|quarter| image.get_pixel(image.width() * quarter / 4, image.height() / 2));
    left[0] > 200 && left[2] < 60 && right[0] < 60 && right[2] > 200
}

#[test]
fn a_page_is_drawn_beside_its_text_when_asked() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("a.pdf", pdf(&[SCAN, TEXT], 0)).sandbox();
    let read =
        |images| sandbox.ask("read_document", json!({"path": "a.pdf", "pages": "2", "images": images}));
    assert!(read(None).unwrap().attachments.is_empty());

    let output = read(Some(true)).unwrap();
    holds(&output.text, "A line of words");
    assert!(output.text.ends_with("Attached as images: page 2.]"), "{}", output.text);
    let [page] = &images(&output)[..] else { panic!("{}", output.text) };
    assert_eq!(page.dimensions(), (1176, 1568));
    let inked: Vec<_> = page.enumerate_pixels().filter(|(.., pixel)| pixel[0] < 100).collect();
    assert!(inked.len() > 5000 && inked.iter().all(|(x, y, _)| *x > 190 && (130..220).contains(y)));
}

#[test]
fn scans_come_by_themselves_three_to_a_result() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("a.pdf", pdf(&[SCAN, TEXT, SCAN, SCAN, SCAN, TEXT], 0)).sandbox();
    let [first, second] = &sandbox.pages("read_document", json!({"path": "a.pdf"}))[..] else { panic!() };
    holds(&first.text, "Attached as images: page 1, 3, 4.");
    holds(&second.text, "Attached as images: page 5.");
    assert!(second.text.starts_with("<!-- Page 5 of 6 -->"), "{}", second.text);
    assert_eq!([first, second].map(|page| images(page).iter().filter(|it| is_the_scan(it)).count()), [3, 1]);

    let without = sandbox.ask("read_document", json!({"path": "a.pdf", "images": false})).unwrap();
    assert!(without.attachments.is_empty() && without.cursor.is_none());
}

#[test]
fn a_result_with_images_fits_the_client() {
    let scratch = Scratch::new();
    scratch.put("a.pdf", pdf(&[SCAN; 3], 120));
    let read = |most: usize| {
        let sandbox = internal::with_setting(scratch.sandbox(), "imageBytes", most);
        sandbox.ask("read_document", json!({"path": "a.pdf"})).unwrap()
    };
    let fitted = read(300_000);
    assert_eq!(images(&fitted).iter().filter(|image| is_the_scan(image)).count(), 3);
    assert!(fitted.attachments.iter().map(|file| file.bytes.len()).sum::<usize>() <= 300_000);
    let unfit = read(2000);
    assert!(unfit.attachments.is_empty());
    holds(&unfit.text, "does not fit in");
}

#[test]
fn what_cannot_be_drawn_is_said() {
    let scratch = Scratch::new();
    scratch.put("a.pdf", pdf(&["BT /Japanese 40 Tf 100 700 Td <65E5672C> Tj ET"], 0));
    let sandbox = scratch.put("a.docx", docx(&paragraph("words"))).sandbox();
    let read = |path| sandbox.ok("read_document", json!({"path": path, "images": true}));
    holds(&read("a.pdf"), "日本");
    holds(&read("a.pdf"), "The image lacks a font or picture that cannot be drawn: page 1.");
    assert_eq!(read("a.docx"), "words\n\n[Only a PDF's pages can be shown as images.]");
}

#[test]
fn the_renderer_shares_the_limits_of_its_call() {
    let scratch = Scratch::new();
    let mut limits = scratch.put("a.pdf", pdf(&[SCAN], 0)).grant().limits_in_force();
    limits.memory = 16 << 20;
    let sandbox = open(scratch.grant().limits(limits));
    holds(&sandbox.fails(Code::Limit, "read_document", json!({"path": "a.pdf"})), "set `images` to false");
    holds(&sandbox.ok("read_document", json!({"path": "a.pdf", "images": false})), "Scanned");
}
