//! Creates sampler objects, and answers the queries about them.

use std::sync::Arc;

use clforge_catalog::image::{self, Addressing, Filter};

use crate::cl::*;
use crate::context::{Context, InContext};
use crate::error::{OrFail, Result, ensure};
use crate::ffi::In;
use crate::handle::{self, Handle, object};
use crate::info::{Value, unknown};
use crate::properties::Properties;

/// The property name and the default of each sampler setting. The last two values are the bit patterns of floats.
const SETTINGS: [(u32, u32); 6] = [
    (CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
    (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
    (CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST),
    (CL_SAMPLER_MIP_FILTER_MODE_KHR, CL_FILTER_NEAREST),
    (CL_SAMPLER_LOD_MIN_KHR, 0),
    (CL_SAMPLER_LOD_MAX_KHR, f32::MAX.to_bits()),
];

pub(crate) struct Sampler {
    handle: Handle,
    context: Arc<Context>,
    properties: Properties,
    settings: [u32; 6],
    pub(crate) value: image::Sampler,
}
object!(Sampler, _cl_sampler, "sampler", CL_INVALID_SAMPLER);

impl InContext for Sampler {
    fn context(self: &Arc<Self>) -> Option<&Arc<Context>> {
        Some(&self.context)
    }
}

/// Decodes an addressing mode or a filter. The API numbers them from `first`, in the order of the catalog's lists.
fn choice<T: Copy>(named: &[(&str, T)], first: u32, setting: u32) -> Result<T> {
    let found = named.get(setting.wrapping_sub(first) as usize).map(|&(_, value)| value);
    found.or_fail(CL_INVALID_VALUE, "there is no such addressing mode or filter")
}

fn new(context: Arc<Context>, settings: [u32; 6], properties: Properties) -> Result<Arc<Sampler>> {
    let [normalized, addressing, filter, mip_filter, least, most] = settings;
    ensure(normalized <= CL_TRUE, CL_INVALID_VALUE, "CL_SAMPLER_NORMALIZED_COORDS is no cl_bool")?;
    let steps = |bits| (f64::from(f32::from_bits(bits)) / image::Sampler::LOD_STEP).round() as u16;
    let value = image::Sampler {
        normalized: normalized == CL_TRUE,
        addressing: choice(&Addressing::NAMED, CL_ADDRESS_NONE, addressing)?,
        filter: choice(&Filter::NAMED, CL_FILTER_NEAREST, filter)?,
        mip_filter: choice(&Filter::NAMED, CL_FILTER_NEAREST, mip_filter)?,
        lod_range: [least, most].map(steps),
    };
    Ok(handle::register(|handle| Sampler { handle, context, properties, settings, value }))
}

pub(crate) fn create(
    context: Arc<Context>,
    normalized: bool,
    addressing: u32,
    filter: u32,
) -> Result<Arc<Sampler>> {
    let mut settings = SETTINGS.map(|(_, default)| default);
    settings[..3].copy_from_slice(&[normalized.into(), addressing, filter]);
    new(context, settings, Properties::default())
}

pub(crate) fn create_with_properties(context: Arc<Context>, list: In<u64>) -> Result<Arc<Sampler>> {
    let properties = Properties::read(list, &SETTINGS.map(|(name, _)| name), CL_INVALID_VALUE)?;
    let setting = |(name, default)| properties.get(name).map_or(default, |value| value as u32);
    new(context, SETTINGS.map(setting), properties)
}

pub(crate) fn info(sampler: Arc<Sampler>, query: u32) -> Result<Value> {
    Ok(match (query, SETTINGS.iter().position(|&(name, _)| name == query)) {
        (_, Some(index)) => sampler.settings[index].into(),
        (CL_SAMPLER_CONTEXT, _) => (&sampler.context).into(),
        (CL_SAMPLER_REFERENCE_COUNT, _) => sampler.handle.references().into(),
        (CL_SAMPLER_PROPERTIES, _) => sampler.properties.value(),
        _ => return unknown(query),
    })
}
