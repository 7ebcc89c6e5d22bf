//! The names under which NVIDIA's and AMD's compilers call their math libraries.

use crate::{Family, Overload, Scalar, Space, Type, Width, c_math};

/// A GPU vendor's math library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceMath {
    /// NVIDIA's libdevice.
    Libdevice,
    /// AMD's OCML.
    Ocml,
}

/// The builtins that libdevice has under their C names and with their signatures.
const IN_LIBDEVICE: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc exp exp2 \
    exp10 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ldexp lgamma log log2 log10 log1p logb modf nextafter \
    pow remainder remquo rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc";

const NO_ROUTINE: &str = "OpenCL C has no such function, so clforge has no routine for it";

impl DeviceMath {
    /// The name of the library's file.
    pub const fn file(self) -> &'static str {
        match self {
            Self::Libdevice => "libdevice.bc",
            Self::Ocml => "ocml.bc",
        }
    }

    /// What each of its names starts with.
    pub const fn prefix(self) -> &'static str {
        match self {
            Self::Libdevice => "__nv_",
            Self::Ocml => "__ocml_",
        }
    }

    /// The name of the library's function that has an overload's signature and meaning.
    pub fn symbol(self, overload: &Overload) -> Option<String> {
        let is_private = |ty: &Type| !matches!(ty, Type::Pointer(it) if it.space != Space::Private);
        if overload.family != Family::Math
            || overload.width() > Width::Two
            || !overload.is_uniform()
            || !overload.parameters.iter().all(is_private)
        {
            return None;
        }
        let name = match self {
            Self::Libdevice => {
                let function = c_math::Function::all().iter().find(|it| it.overload == overload)?;
                match IN_LIBDEVICE.split_ascii_whitespace().any(|name| name == overload.name) {
                    true => function.name.clone(),
                    false => format!("powi{}", function.name.strip_prefix("pown")?),
                }
            }
            Self::Ocml => {
                let ty = overload.floating_type()?;
                let is_pair = ty.width == Width::Two;
                (!is_pair || ty.scalar == Scalar::Half).then_some(())?;
                format!("{}_{}f{}", overload.name, if is_pair { "2" } else { "" }, ty.scalar.bits())
            }
        };
        Some(format!("{}{name}", self.prefix()))
    }

    /// Whether the vendor specifies the same results for that function as OpenCL does. CUDA follows C, which leaves some
    /// integer results open.
    pub fn is_specified_alike(self, overload: &Overload) -> bool {
        let stores_an_int = |ty: &Type| {
            matches!(ty, Type::Pointer(_)) && ty.element().is_some_and(|it| !it.scalar.is_float())
        };
        self == Self::Ocml || !overload.parameters.iter().any(stores_an_int)
    }

    /// Each name that the vendor's library or clang's header for it has and clforge's lacks, by the reason.
    pub fn missing(self) -> Vec<(&'static str, Vec<String>)> {
        let named = |stems: &str, ends: &[&str]| {
            let each = |stem| ends.iter().map(move |end| format!("{}{stem}{end}", self.prefix()));
            Vec::from_iter(stems.split_ascii_whitespace().flat_map(each))
        };
        match self {
            Self::Libdevice => {
                let special = "cyl_bessel_i0 cyl_bessel_i1 j0 j1 jn y0 y1 yn erfinv erfcinv erfcx normcdf normcdfinv \
                    rcbrt rhypot norm rnorm rnorm3d rnorm4d";
                let video = "vabs vabsdiffs vabsdiffu vabsss vadd vaddss vaddus vavgs vavgu vcmpeq vcmpges vcmpgeu \
                    vcmpgts vcmpgtu vcmples vcmpleu vcmplts vcmpltu vcmpne vhaddu vmaxs vmaxu vmins vminu vneg vnegss \
                    vsads vsadu vseteq vsetges vsetgeu vsetgts vsetgtu vsetles vsetleu vsetlts vsetltu vsetne vsub \
                    vsubss vsubus";
                vec![
                    (NO_ROUTINE, named(special, &["", "f"])),
                    (
                        "it is no math function, and NVIDIA's libdevice no longer has it either",
                        named(video, &["2", "4"]),
                    ),
                ]
            }
            Self::Ocml => {
                let special = "i0 i1 j0 j1 y0 y1 erfinv erfcinv erfcx ncdf ncdfinv rcbrt rhypot";
                let complex = "cabs cacos cacosh casin casinh catan catanh ccos ccosh cdiv cexp clog csin csinh csqrt \
                    ctan ctanh";
                let directed = ["add", "sub", "mul", "div", "fma", "sqrt"]
                    .map(|name| format!("{name}_rtp {name}_rtn {name}_rtz"));
                let without_routine = [
                    named(special, &["_f16", "_2f16", "_f32", "_f64"]),
                    named("rlen3 rlen4", &["_f16", "_f32", "_f64"]),
                    named(complex, &["_f32", "_f64"]),
                ];
                vec![
                    (NO_ROUTINE, without_routine.concat()),
                    (
                        "arithmetic with directed rounding needs the MODE register, which clforge never changes",
                        named(&directed.join(" "), &["_f16", "_f32", "_f64"]),
                    ),
                ]
            }
        }
    }
}
