//! Calls of Vulkan. They are unsafe because the driver trusts its caller: each handle here is live until its
//! owner drops, and no work is left running when a function returns.
#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::ops::Range;
use std::slice;
use std::sync::{Mutex, PoisonError};

use ash::ext::debug_utils;
use ash::vk;
use clforge_catalog::vulkan::{COUNTER_SET, GROUP_SIZE_ID, LOCAL_WORDS_ID, PUSH_CONSTANT_BYTES};

use super::fences;
use super::float_controls::FloatControls;
use crate::error::Error;

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// What the driver has said since the last failure.
static MESSAGES: Mutex<String> = Mutex::new(String::new());

fn failed(result: vk::Result) -> Error {
    let messages = std::mem::take(&mut *MESSAGES.lock().unwrap_or_else(PoisonError::into_inner));
    Error::Fault(format!("the Vulkan driver says {result:?}{messages}"))
}

extern "system" fn keep_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader passes a message that lives for the length of this call.
    if let Some(message) = unsafe { (*data).message_as_c_str() } {
        *MESSAGES.lock().unwrap_or_else(PoisonError::into_inner) +=
            &format!("\n{}", message.to_string_lossy());
    }
    vk::FALSE
}

/// A Vulkan device and its compute queue, which last as long as the process.
pub(super) struct Gpu {
    pub(super) name: String,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) float_controls: FloatControls,
    pub(super) has_broken_fences: bool,
    memory: vk::PhysicalDeviceMemoryProperties,
    device: ash::Device,
    queue: Mutex<vk::Queue>,
    family: u32,
    _loader: ash::Entry,
}

impl Gpu {
    /// The first device that has all that a kernel may need.
    pub(super) fn find() -> Result<Self, String> {
        // SAFETY: the loader is the system's, and stays loaded.
        let loader = unsafe { ash::Entry::load() }
            .map_err(|cause| format!("there is no Vulkan loader: {cause}"))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let no_driver = |result| format!("there is no Vulkan driver ({result:?})");
        // SAFETY: the description outlives the call, and the instance is never destroyed.
        unsafe {
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            // The loader itself has this extension.
            let extensions = [debug_utils::NAME.as_ptr()];
            let info = info.enabled_extension_names(&extensions);
            let instance = loader.create_instance(&info, None).map_err(no_driver)?;
            let devices = instance.enumerate_physical_devices().map_err(no_driver)?;
            use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
            let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(
                    vk::DebugUtilsMessageTypeFlagsEXT::GENERAL
                        | vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION,
                )
                .pfn_user_callback(Some(keep_message));
            debug_utils::Instance::new(&loader, &instance)
                .create_debug_utils_messenger(&listener, None)
                .map_err(no_driver)?;
            devices.into_iter().find_map(|physical| Self::open(&loader, &instance, physical)).ok_or_else(|| {
                "no device has Vulkan 1.2 with integers of 8, 16 and 64 bits, halves and doubles".into()
            })
        }
    }

    /// Opens a device, if it has every feature that a kernel may need. `physical` must belong to the instance.
    unsafe fn open(
        loader: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> Option<Self> {
        // SAFETY: the caller vouches for the device. Creation fails if a feature is missing.
        unsafe {
            let properties = instance.get_physical_device_properties(physical);
            if properties.api_version < vk::API_VERSION_1_2 {
                return None;
            }
            let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
            let mut driver = vk::PhysicalDeviceDriverProperties::default();
            let mut query = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut controls)
                .push_next(&mut driver);
            instance.get_physical_device_properties2(physical, &mut query);
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families
                .iter()
                .position(|each| each.queue_flags.contains(vk::QueueFlags::COMPUTE))?
                as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let features = vk::PhysicalDeviceFeatures::default()
                .robust_buffer_access(true)
                .shader_float64(true)
                .shader_int16(true)
                .shader_int64(true)
                .shader_storage_image_extended_formats(true);
            let mut newer = vk::PhysicalDeviceVulkan12Features::default()
                .shader_float16(true)
                .shader_int8(true);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_features(&features)
                .push_next(&mut newer);
            let device = instance.create_device(physical, &info, None).ok()?;
            Some(Self {
                name: properties.device_name_as_c_str().ok()?.to_string_lossy().into_owned(),
                limits: properties.limits,
                float_controls: FloatControls::new(&controls),
                has_broken_fences: fences::are_broken(&driver),
                memory: instance.get_physical_device_memory_properties(physical),
                queue: Mutex::new(device.get_device_queue(family, 0)),
                device,
                family,
                _loader: loader.clone(),
            })
        }
    }
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);

/// An object that is destroyed with its owner.
struct Owned<T: Copy> {
    gpu: &'static Gpu,
    handle: T,
    destroy: Destroy<T>,
}

impl<T: Copy> Owned<T> {
    fn new(
        gpu: &'static Gpu,
        created: Result<T, vk::Result>,
        destroy: Destroy<T>,
    ) -> Result<Self, Error> {
        Ok(Self { gpu, handle: created.map_err(failed)?, destroy })
    }
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle has no other owner, and no running work uses it.
        unsafe { (self.destroy)(&self.gpu.device, self.handle, None) }
    }
}

/// A buffer that the host and the device both see.
pub(super) struct Memory {
    buffer: Owned<vk::Buffer>,
    _memory: Owned<vk::DeviceMemory>,
    start: *mut u8,
    size: usize,
}

impl Memory {
    pub(super) fn new(gpu: &'static Gpu, size: usize) -> Result<Self, Error> {
        let usage =
            vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER;
        let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (device, info) =
            (&gpu.device, vk::BufferCreateInfo::default().size(size as u64).usage(usage));
        // SAFETY: the memory has a type and a size that the buffer asks for, and all of it is mapped.
        unsafe {
            let buffer =
                Owned::new(gpu, device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let needs = device.get_buffer_memory_requirements(buffer.handle);
            let kind = (0..).zip(gpu.memory.memory_types_as_slice()).find(|&(index, kind)| {
                needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(shared)
            });
            let (kind, _): (u32, _) =
                kind.ok_or_else(|| failed(vk::Result::ERROR_MEMORY_MAP_FAILED))?;
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(kind);
            let memory =
                Owned::new(gpu, device.allocate_memory(&info, None), ash::Device::free_memory)?;
            device.bind_buffer_memory(buffer.handle, memory.handle, 0).map_err(failed)?;
            let start = device
                .map_memory(memory.handle, 0, vk::WHOLE_SIZE, Default::default())
                .map_err(failed)?;
            Ok(Self { buffer, _memory: memory, start: start.cast(), size })
        }
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is that long, and the device uses it only while `dispatch` borrows it.
        unsafe { slice::from_raw_parts_mut(self.start, self.size) }
    }
}

pub(super) struct Binding {
    pub(super) set: u32,
    pub(super) index: u32,
    /// The part of the launch's memory that is bound.
    pub(super) bytes: Range<usize>,
    pub(super) is_typed: bool,
}

impl Binding {
    fn kind(&self) -> vk::DescriptorType {
        match self.is_typed {
            true => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            false => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

pub(super) struct Shader(Owned<vk::ShaderModule>);

impl Shader {
    pub(super) fn new(gpu: &'static Gpu, words: &[u32]) -> Result<Self, Error> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the words outlive the call. The driver runs them, as it would any kernel.
        let created = unsafe { gpu.device.create_shader_module(&info, None) };
        Owned::new(gpu, created, ash::Device::destroy_shader_module).map(Self)
    }

    /// Compiles an entry point. `constants` are the numbers of work-items and of words of local memory in a work-group.
    pub(super) fn pipeline(
        &self,
        entry: &str,
        bindings: &[Binding],
        constants: [u32; 2],
    ) -> Result<Pipeline, Error> {
        let (gpu, device) = (self.0.gpu, &self.0.gpu.device);
        let set_layout = |set| {
            let own = bindings.iter().filter(|binding| binding.set == set).map(|binding| {
                let layout = vk::DescriptorSetLayoutBinding::default().binding(binding.index);
                layout.descriptor_type(binding.kind()).descriptor_count(1).stage_flags(STAGE)
            });
            let own: Vec<_> = own.collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&own);
            // SAFETY: the description outlives the call.
            let created = unsafe { device.create_descriptor_set_layout(&info, None) };
            Owned::new(gpu, created, ash::Device::destroy_descriptor_set_layout)
        };
        let sets = (0..=COUNTER_SET).map(set_layout).collect::<Result<Vec<_>, _>>()?;
        let handles: Vec<_> = sets.iter().map(|set| set.handle).collect();
        let pushed =
            [vk::PushConstantRange::default().stage_flags(STAGE).size(PUSH_CONSTANT_BYTES as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&handles)
            .push_constant_ranges(&pushed);
        // SAFETY: the description outlives the call.
        let created = unsafe { device.create_pipeline_layout(&info, None) };
        let layout = Owned::new(gpu, created, ash::Device::destroy_pipeline_layout)?;

        let name = CString::new(entry).map_err(|cause| Error::Load(cause.to_string()))?;
        let ids = [(GROUP_SIZE_ID, 0), (LOCAL_WORDS_ID, 4)].map(|(constant_id, offset)| {
            vk::SpecializationMapEntry { constant_id, offset, size: 4 }
        });
        let constants = vk::SpecializationInfo::default()
            .map_entries(&ids)
            .data(bytemuck::bytes_of(&constants));
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE).module(self.0.handle);
        let stage = stage.name(&name).specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.handle);
        // SAFETY: the module has the entry point, and the layout has each binding that it uses.
        let created =
            unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let created = created.map(|pipelines| pipelines[0]).map_err(|(_, result)| result);
        Ok(Pipeline {
            pipeline: Owned::new(gpu, created, ash::Device::destroy_pipeline)?,
            layout,
            sets,
        })
    }
}

pub(super) struct Pipeline {
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    sets: Vec<Owned<vk::DescriptorSetLayout>>,
}

impl Pipeline {
    /// Runs the pipeline and waits for it. The bindings must be of the kinds that it was compiled with.
    pub(super) fn dispatch(
        &self,
        memory: &mut Memory,
        bindings: &[Binding],
        push_constants: &[u8; PUSH_CONSTANT_BYTES],
        [x, y, z]: [u32; 3],
    ) -> Result<(), Error> {
        let (gpu, layout, point) =
            (self.pipeline.gpu, self.layout.handle, vk::PipelineBindPoint::COMPUTE);
        let device = &gpu.device;
        let sizes = [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::STORAGE_TEXEL_BUFFER]
            .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: bindings.len() as u32 + 1 });
        let layouts: Vec<_> = self.sets.iter().map(|set| set.handle).collect();
        // SAFETY: all that the commands name lives until the queue is idle, and the lock keeps the queue to one thread.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(layouts.len() as u32)
                .pool_sizes(&sizes);
            let pool = Owned::new(
                gpu,
                device.create_descriptor_pool(&info, None),
                ash::Device::destroy_descriptor_pool,
            )?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool.handle)
                .set_layouts(&layouts);
            let sets = device.allocate_descriptor_sets(&info).map_err(failed)?;
            let views =
                bindings.iter().map(|binding| bind(memory, binding, sets[binding.set as usize]));
            let _views = views.collect::<Result<Vec<_>, _>>()?;

            let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.family);
            let pool = Owned::new(
                gpu,
                device.create_command_pool(&info, None),
                ash::Device::destroy_command_pool,
            )?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.handle)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).map_err(failed)?;
            let list = commands[0];
            device.begin_command_buffer(list, &Default::default()).map_err(failed)?;
            device.cmd_bind_pipeline(list, point, self.pipeline.handle);
            device.cmd_bind_descriptor_sets(list, point, layout, 0, &sets, &[]);
            device.cmd_push_constants(list, layout, STAGE, 0, push_constants);
            device.cmd_dispatch(list, x, y, z);
            let written = vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::SHADER_WRITE)
                .dst_access_mask(vk::AccessFlags::HOST_READ | vk::AccessFlags::SHADER_READ);
            let (shader, host) =
                (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(
                list,
                shader,
                host | shader,
                Default::default(),
                &[written],
                &[],
                &[],
            );
            device.end_command_buffer(list).map_err(failed)?;

            let queue = gpu.queue.lock().unwrap_or_else(PoisonError::into_inner);
            let work = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(*queue, &[work], vk::Fence::null()).map_err(failed)?;
            device.queue_wait_idle(*queue).map_err(failed)
        }
    }
}

/// Writes a binding into a descriptor set, and returns the view that a typed buffer needs. `set` must be live, and have
/// the binding.
unsafe fn bind(
    memory: &Memory,
    binding: &Binding,
    set: vk::DescriptorSet,
) -> Result<Option<Owned<vk::BufferView>>, Error> {
    assert!(binding.bytes.end <= memory.size);
    let (gpu, buffer) = (memory.buffer.gpu, memory.buffer.handle);
    let (offset, range) = (binding.bytes.start as u64, binding.bytes.len() as u64);
    let write = vk::WriteDescriptorSet::default()
        .dst_set(set)
        .dst_binding(binding.index)
        .descriptor_type(binding.kind());
    // SAFETY: the bytes lie in the buffer, and the caller vouches for the set.
    unsafe {
        if !binding.is_typed {
            let part = [vk::DescriptorBufferInfo { buffer, offset, range }];
            gpu.device.update_descriptor_sets(&[write.buffer_info(&part)], &[]);
            return Ok(None);
        }
        let info = vk::BufferViewCreateInfo::default().buffer(buffer).format(vk::Format::R8_UINT);
        let created = gpu.device.create_buffer_view(&info.offset(offset).range(range), None);
        let view = Owned::new(gpu, created, ash::Device::destroy_buffer_view)?;
        gpu.device.update_descriptor_sets(&[write.texel_buffer_view(&[view.handle])], &[]);
        Ok(Some(view))
    }
}
