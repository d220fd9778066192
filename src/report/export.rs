//! A plot as files: its pictures, and its numbers as CSV.

use super::figure::Plot;
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::words::shorten;
use crate::experiment::plot::PictureFormat;
use crate::plot::model::Figure;
use crate::plot::{self, pdf};

pub struct Export {
    /// Each file's name and its bytes.
    pub files: Vec<(String, Vec<u8>)>,
    pub warning: Option<String>,
}

pub fn export(plot: &Plot) -> Result<Export> {
    let drawing = plot::draw(plot.main(), plot.size)?;
    let mut files: Vec<(String, Vec<u8>)> = vec![(format!("{}.csv", plot.stem), csv(plot.main())?)];
    for format in [PictureFormat::Svg, PictureFormat::Png, PictureFormat::Pdf] {
        let bytes = match format {
            _ if !plot.formats.contains(&format) => continue,
            PictureFormat::Svg => drawing.svg.clone().into_bytes(),
            PictureFormat::Png => plot::scaled_png(&drawing.svg, plot.png_scale())?,
            PictureFormat::Pdf => pdf::pdf(&drawing.svg)?,
        };
        files.push((format!("{}.{}", plot.stem, <&str>::from(format)), bytes));
    }
    let is_too_high = plot.size.height.is_some_and(|height| drawing.height > height + 1.0);
    let mut faults: Vec<String> = Vec::new();
    if is_too_high {
        faults.push(format!(
            "needs a height of {:.0} mm; to make it lower, leave out its title, legend or caption",
            (drawing.height * 25.4 / 96.0).ceil()
        ));
    }
    let missing: String = plot::missing_glyphs(&drawing.svg).into_iter().collect();
    if !missing.is_empty() && plot.formats.iter().any(|format| *format != PictureFormat::Svg) {
        faults.push(format!(
            "has boxes for “{}” as a PNG or a PDF, whose font lacks those characters; \
             `format = \"svg\"` uses the reader's fonts",
            shorten(&missing, 12)
        ));
    }
    let warning =
        (!faults.is_empty()).then(|| format!("the plot {} {}", plot.stem, faults.join(". It ")));
    Ok(Export { files, warning })
}

fn csv(figure: &Figure) -> Result<Vec<u8>> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::failed(format!("cannot make a CSV file: {cause}"));
    let mut writer = csv::Writer::from_writer(Vec::new());
    let headings =
        figure.headings.iter().map(|heading| Datum::from(heading.name.as_str()).to_csv());
    writer.write_record(headings).map_err(|cause| failed(&cause))?;
    for reading in figure.readings() {
        writer
            .write_record(reading.values.iter().map(Datum::to_csv))
            .map_err(|cause| failed(&cause))?;
    }
    writer.into_inner().map_err(|cause| failed(&cause))
}
