//! Reads NumPy's `.npy` array files.

use std::path::Path;

use clforge_catalog::Scalar;
use clforge_compiler::read_bytes;
use npyz::half::f16;
use npyz::{DType, Deserialize, NpyFile, Order};

/// NumPy's code and name for a type.
fn numpy(scalar: Scalar) -> (String, String) {
    let kind = if scalar.is_float() {
        "float"
    } else if scalar.is_signed() {
        "int"
    } else {
        "uint"
    };
    (format!("{}{}", &kind[..1], scalar.size()), format!("{kind}{}", scalar.bits()))
}

fn bits<T: Deserialize>(file: NpyFile<&[u8]>, of: fn(T) -> u64) -> std::io::Result<Vec<u64>> {
    file.data().map_err(std::io::Error::other)?.map(|value| value.map(of)).collect()
}

/// Reads the bits of an array's values, with the last axis fastest. The array must have exactly the type `scalar`, as a
/// conversion would change what is compared.
pub(crate) fn read(path: &Path, scalar: Scalar) -> Result<Vec<u64>, String> {
    let bytes = read_bytes(path).map_err(|error| error.to_string())?;
    let damaged = |cause| format!("{} is not a whole .npy file: {cause}", path.display());
    let (file, (code, name)) = (NpyFile::new(&bytes[..]).map_err(damaged)?, numpy(scalar));
    if !matches!(file.dtype(), DType::Plain(ty) if ty.to_string()[1..] == code) {
        return Err(format!(
            "{} holds {}, so save it as {name}",
            path.display(),
            file.dtype().descr()
        ));
    }
    let (shape, order) = (file.shape().to_vec(), file.order());
    let values = match scalar {
        Scalar::Char => bits(file, |x: i8| (x as u8).into()),
        Scalar::UChar => bits(file, |x: u8| x.into()),
        Scalar::Short => bits(file, |x: i16| (x as u16).into()),
        Scalar::UShort => bits(file, |x: u16| x.into()),
        Scalar::Int => bits(file, |x: i32| (x as u32).into()),
        Scalar::UInt => bits(file, |x: u32| x.into()),
        Scalar::Long => bits(file, |x: i64| x as u64),
        Scalar::ULong => bits(file, |x: u64| x),
        Scalar::Half => bits(file, |x: f16| x.to_bits().into()),
        Scalar::Float => bits(file, |x: f32| x.to_bits().into()),
        Scalar::Double => bits(file, f64::to_bits),
    };
    let values = values.map_err(damaged)?;
    if order == Order::C {
        return Ok(values);
    }
    let stored = |index| {
        shape.iter().rfold((index, 0), |(rest, at), size| (rest / size, at * size + rest % size)).1
    };
    Ok((0..values.len() as u64).map(|index| values[stored(index) as usize]).collect())
}
