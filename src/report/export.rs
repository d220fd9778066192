//! Exports a plot as image files (SVG, PNG and PDF) and a CSV file of its data.

use super::figure::Plot;
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::text::truncate_text;
use crate::experiment::plot::ImageFormat;
use crate::plot::model::Figure;
use crate::plot::{self, pdf};

pub struct Export {
    /// Each file's name and its bytes.
    pub files: Vec<(String, Vec<u8>)>,
    pub warning: Option<String>,
}

pub fn export(plot: &Plot) -> Result<Export> {
    let drawing = plot::draw(plot.default_figure(), plot.size)?;
    let mut files: Vec<(String, Vec<u8>)> =
        vec![(format!("{}.csv", plot.stem), to_csv(plot.default_figure())?)];
    for format in [ImageFormat::Svg, ImageFormat::Png, ImageFormat::Pdf] {
        let bytes = match format {
            _ if !plot.formats.contains(&format) => continue,
            ImageFormat::Svg => drawing.svg.clone().into_bytes(),
            ImageFormat::Png => plot::scaled_png(&drawing.svg, plot.png_scale())?,
            ImageFormat::Pdf => pdf::pdf(&drawing.svg)?,
        };
        files.push((format!("{}.{}", plot.stem, <&str>::from(format)), bytes));
    }
    let is_too_high = plot.size.height.is_some_and(|height| drawing.height > height + 1.0);
    let mut problems: Vec<String> = Vec::new();
    if is_too_high {
        problems.push(format!(
            "needs a height of {:.0} mm; to make it shorter, leave out its title, legend or caption",
            (drawing.height * 25.4 / 96.0).ceil()
        ));
    }
    let missing: String = plot::missing_glyphs(&drawing.svg).into_iter().collect();
    if !missing.is_empty() && plot.formats.iter().any(|format| *format != ImageFormat::Svg) {
        problems.push(format!(
            "has boxes for “{}” as a PNG or a PDF, whose font lacks those characters; \
             `format = \"svg\"` uses the reader's fonts",
            truncate_text(&missing, 12)
        ));
    }
    let warning = (!problems.is_empty())
        .then(|| format!("the plot {} {}", plot.stem, problems.join(". It ")));
    Ok(Export { files, warning })
}

fn to_csv(figure: &Figure) -> Result<Vec<u8>> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::failed(format!("cannot make a CSV file: {cause}"));
    let mut writer = csv::Writer::from_writer(Vec::new());
    let headings =
        figure.data_columns.iter().map(|heading| Datum::from(heading.name.as_str()).to_csv());
    writer.write_record(headings).map_err(|cause| failed(&cause))?;
    for point in figure.data_points() {
        writer
            .write_record(point.values.iter().map(Datum::to_csv))
            .map_err(|cause| failed(&cause))?;
    }
    writer.into_inner().map_err(|cause| failed(&cause))
}
