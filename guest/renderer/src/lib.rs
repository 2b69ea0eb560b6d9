//! A PDF's pages as images. This is a component of its own, since it is large and few calls need it.

#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "nothing is exported natively"))]

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hayro::hayro_interpret::font::FontQuery;
use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning};
use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::page::Page;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, GrayImage, RgbImage};

use self::wit::exports::rootbound::files::pages::{Guest, Image};

#[allow(unsafe_code, reason = "the generated code implements the canonical ABI")]
mod wit {
    wit_bindgen::generate!({ path: "../../wit", world: "renderer" });

    #[cfg(target_arch = "wasm32")]
    use super::Renderer;
    #[cfg(target_arch = "wasm32")]
    export!(Renderer);
}

/// An image's longer side in pixels, in the order of trial. Models scale down what is larger than the first,
/// and body text is lost below the last.
const SIDES: [f32; 4] = [1568.0, 1200.0, 900.0, 640.0];
const JPEG_QUALITIES: [u8; 2] = [80, 55];

struct Renderer;

impl Guest for Renderer {
    fn render(pdf: Vec<u8>, numbers: Vec<u32>, most_bytes: u32) -> Vec<Option<Image>> {
        let pdf = Pdf::new(pdf).ok();
        let image = |number: u32| {
            let page = pdf.as_ref()?.pages().get(number.checked_sub(1)? as usize)?;
            let is_whole = Arc::new(AtomicBool::new(true));
            let fitting = |side| encode(&draw(page, side, &watching(&is_whole))?, most_bytes as usize);
            let (media_type, bytes) = SIDES.into_iter().find_map(fitting)?;
            Some(Image { media_type: media_type.into(), bytes, is_whole: is_whole.load(Relaxed) })
        };
        numbers.into_iter().map(image).collect()
    }
}

/// Settings that clear `is_whole` once something is left out.
fn watching(is_whole: &Arc<AtomicBool>) -> InterpreterSettings {
    let usual = InterpreterSettings::default();
    let (of_fonts, of_others, resolve) = (is_whole.clone(), is_whole.clone(), usual.font_resolver.clone());
    let font_resolver = Arc::new(move |query: &FontQuery| {
        // Only Latin fonts are built in, and a font with a character collection has others' glyphs.
        if matches!(query, FontQuery::Fallback(font) if font.character_collection.is_some()) {
            of_fonts.store(false, Relaxed);
        }
        resolve(query)
    });
    let warning_sink = Arc::new(move |warning| {
        // An unticked box often has no appearance.
        if !matches!(warning, InterpreterWarning::UnresolvedAnnotationAppearance) {
            of_others.store(false, Relaxed);
        }
    });
    InterpreterSettings { font_resolver, warning_sink, ..usual }
}

fn draw<'a>(page: &'a Page<'a>, side: f32, settings: &InterpreterSettings) -> Option<DynamicImage> {
    let (width, height) = page.render_dimensions();
    let scale = side / width.max(height);
    if !(width.min(height) * scale >= 1.0 && scale.is_finite()) {
        return None;
    }
    let size = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    // A cache for several pages would keep each one's decoded pictures.
    let cache = RenderCache::new();
    let pixmap = hayro::render(page, &cache, settings, &RenderSettings::default(), &size);
    let (width, height, pixels) = (pixmap.width().into(), pixmap.height().into(), pixmap.data());
    if pixels.iter().all(|pixel| pixel.r == pixel.g && pixel.g == pixel.b) {
        return GrayImage::from_raw(width, height, pixels.iter().map(|pixel| pixel.r).collect())
            .map(Into::into);
    }
    let channels = pixels.iter().flat_map(|pixel| [pixel.r, pixel.g, pixel.b]).collect();
    RgbImage::from_raw(width, height, channels).map(Into::into)
}

/// Returns the media type and the bytes, or `None` if they do not fit. PNG keeps small print sharp, so it comes first.
fn encode(image: &DynamicImage, most_bytes: usize) -> Option<(&'static str, Vec<u8>)> {
    let fitting = |media_type, bytes: Vec<u8>| (bytes.len() <= most_bytes).then_some((media_type, bytes));
    let mut png = Vec::new();
    image
        .write_with_encoder(PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up))
        .ok()?;
    let as_jpeg = |quality| {
        let mut jpeg = Vec::new();
        image.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, quality)).ok()?;
        fitting("image/jpeg", jpeg)
    };
    fitting("image/png", png).or_else(|| JPEG_QUALITIES.into_iter().find_map(as_jpeg))
}
