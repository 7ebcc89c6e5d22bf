//! What the compiler says of each kernel: that it is vectorised, or which line keeps it scalar.

use clforge_catalog::{Kernel, Target};
use clforge_compiler::{Options, Source};
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use libtest_mimic::Failed;

/// The remarks on the kernels of `source`.
pub(super) fn remarks(target: &'static Target, source: &str) -> Result<String, Failed> {
    let spir = Source::new("k.cl", source).to_spir(&["-w".into(), "-cl-std=CL3.0".into()])?.module;
    let options = Options::new(target).stopping_after("vectorize-work-items")?;
    let artifact =
        Worker::new(4 * DEFAULT_TIME_LIMIT).compile(&spir, &LibraryChoice::Own, options)?;
    Ok(artifact.kernels.iter().filter_map(Kernel::remark).collect())
}

/// The body goes on line 3.
fn kernel(body: &str) -> String {
    format!(
        "typedef struct {{ float x, y, z; }} Point; \
         __attribute__((cold, noinline)) bool try_to_lock(global int *lock) {{ return atomic_cmpxchg(lock, 0, 1) == 0; }}
         kernel void k(global float *out, global const float *in, global int *words, int n) {{ int i = get_global_id(0), j = get_global_id(1);
           {body}
         }}"
    )
}

#[rustfmt::skip]
const VECTORISED: [(&str, &str); 14] = [
    ("dimension 0", "if (i < n) out[j * n + i] = 2 * in[j * n + i];"),
    ("dimension 1", "if (j < n) out[i * n + j] = 2 * in[i * n + j];"),
    ("dimension 0", "float a[9]; for (int k = 0; k < n; k++) a[k] = in[k * n + i]; \
                     for (int k = 1; k < n; k++) a[k] = fmax(a[k], 0.5f * a[k - 1]); out[i] = a[n - 1];"),
    ("dimension 0", "local Point tile[64]; tile[get_local_id(0)] = ((global const Point *)in)[i]; barrier(CLK_LOCAL_MEM_FENCE); \
                     if (i < n) for (int k = 0; k < 64; k++) out[i] += tile[k].x * tile[k].z;"),
    ("dimension 0", "float c; out[i] = sincos(in[i], &c) * c;"),
    ("dimension 0", "int q; out[i] = remquo(in[i], 3.0f, &q) + lgamma_r(in[i], words + i) + q;"),
    ("dimension 0", "vstore4(sin(vload4(i, in)), i, out);"),
    ("dimension 0", "for (int k = 0; k < n; k++) out[i] += in[i * n + k] * in[k];"),
    ("dimension 0", "float y = exp(in[i]); if (y > 9) words[atomic_inc(words)] = i; out[i] = y;"),
    ("dimension 0", "float y = exp(in[i]); if (y > 9) printf(\"%d\", i); out[i] = y * *(volatile global float *)in;"),
    ("dimension 0", "float8 x = in[i]; for (int k = 0; k < n; k++) x = x * x + 1; vstore8(x, i, out);"),
    ("dimension 0", "out[i] = sub_group_reduce_add(in[i]) + work_group_scan_inclusive_add(in[i]);"),
    ("dimension 0", "float x = in[i]; if (i & 1) goto odd; even: x += 1; odd: x = sqrt(x); if (--n > 0) goto even; out[i] = x;"),
    ("dimension 0", "float y = pow(in[i], 3.3f); int seen = *words, expected; \
                     do expected = seen, seen = atomic_cmpxchg(words, expected, as_int(as_float(expected) + y)); while (seen != expected);"),
];

#[rustfmt::skip]
const SCALAR: [(&str, &str); 10] = [
    ("a loop may wait for another work-item", "for (int r = 0; r < n;) { if (atomic_cmpxchg(words, 0, 1)) continue; \
                                               *out += 1; atomic_xchg(words, 0); barrier(CLK_GLOBAL_MEM_FENCE); r++; }"),
    ("a loop may wait for another work-item", "do { words[i + 1] = atomic_cmpxchg(words, 0, 1); words[n] = 1; } while (words[i + 1]); \
                                               *out += exp(in[i]); atomic_xchg(words, 0);"),
    ("a loop may wait for another work-item", "while (!try_to_lock(words)); *out += exp(in[i]); atomic_xchg(words, 0);"),
    ("a loop may wait for another work-item", "while (atomic_cmpxchg(words, 0, 1) != 0); *out += exp(in[i]); atomic_xchg(words, 0);"),
    ("a loop may wait for another work-item", "while (*(volatile global int *)words != i); out[i] = exp(in[i]); atomic_inc(words);"),
    ("its private memory is too large", "float a[20000]; for (int k = 0; k < n; k++) a[k] = exp(in[k]); out[i] = a[words[i]];"),
    ("vector code would be slower", "for (int k = 0; k < n; k++) words[i * n + k] += k;"),
    ("its own vectors make good use", "vstore16(vload16(i, in) * 2, i, out);"),
    ("a sub-group function may be reached by only some", "float x = 0; if (in[i] > 0) x = sub_group_non_uniform_reduce_add(in[i]); out[i] = x;"),
    ("it allocates private memory as it runs", "float *a = __builtin_alloca(4 * n); for (int k = 0; k < n; k++) a[k] = in[k]; out[i] = a[words[i]];"),
];

pub(super) fn each_shape(target: &'static Target) -> Result<(), Failed> {
    for (dimension, body) in VECTORISED {
        let remark = remarks(target, &kernel(body))?;
        assert!(
            remark.starts_with("remark: kernel k is vectorised, ") && remark.contains(dimension),
            "{remark}{body}"
        );
    }
    for (reason, body) in SCALAR {
        let remark = remarks(target, &kernel(body))?;
        let expected = format!("remark: kernel k stays scalar: {reason}");
        assert!(remark.starts_with("k.cl:3:") && remark.contains(&expected), "{remark}{body}");
    }
    Ok(())
}
