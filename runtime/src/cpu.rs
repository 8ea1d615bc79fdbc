//! Which level of x86-64 this machine runs.

use core::ffi::c_int;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[unsafe(no_mangle)]
extern "C" fn nurl_cpu_x86_v3() -> c_int {
    (level() >= 3).into()
}

#[unsafe(no_mangle)]
extern "C" fn __nurl_cpu_x86_v4() -> c_int {
    (level() >= 4).into()
}

/// `cpuid` traps in a virtual machine, so it is asked once.
fn level() -> u8 {
    static LEVEL: AtomicU8 = AtomicU8::new(0);
    if LEVEL.load(Relaxed) == 0 {
        LEVEL.store(detect(), Relaxed);
    }
    LEVEL.load(Relaxed)
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> u8 {
    1
}

/// 4, 3, or 1 for anything less.
#[cfg(target_arch = "x86_64")]
fn detect() -> u8 {
    use core::arch::x86_64::{__cpuid, __cpuid_count, _xgetbv};

    const FMA_AND_OSXSAVE: u32 = 1 << 12 | 1 << 27;
    const AVX2_AND_BMI2: u32 = 1 << 5 | 1 << 8;
    const AVX512_F_DQ_CD_BW_VL: u32 = 1 << 16 | 1 << 17 | 1 << 28 | 1 << 30 | 1 << 31;
    const SAVES_YMM: u32 = 0x06;
    const SAVES_ZMM: u32 = 0xe0;

    let has = |bits: u32, wanted: u32| bits & wanted == wanted;
    if __cpuid(0).eax < 7 || !has(__cpuid(1).ecx, FMA_AND_OSXSAVE) {
        return 1;
    }
    // SAFETY: OSXSAVE says that `xgetbv` exists.
    let (features, saved) = (__cpuid_count(7, 0).ebx, unsafe { _xgetbv(0) } as u32);
    if !has(features, AVX2_AND_BMI2) || !has(saved, SAVES_YMM) {
        return 1;
    }
    3 + u8::from(has(features, AVX512_F_DQ_CD_BW_VL) && has(saved, SAVES_ZMM))
}
