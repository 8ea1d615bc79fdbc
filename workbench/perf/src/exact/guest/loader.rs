//! Maps a program and builds its first stack, byte for byte as the kernel would.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{
    AT_BASE, AT_ENTRY, AT_EXECFN, AT_PHDR, AT_PHNUM, AT_PLATFORM, AT_RANDOM, AT_SYSINFO_EHDR,
};
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader};

use super::exec::Exec;
use super::layout::{self, page_down, page_up};
use super::refusal::Refusal;
use super::{procfs, sys};

const PLATFORM: &[u8] = b"x86_64\0";

pub struct Image {
    relocatable: bool,
    entry: u64,
    headers_offset: u64,
    header_count: u64,
    segments: Vec<Segment>,
    executable_stack: bool,
    pub interpreter: Option<PathBuf>,
}

struct Segment {
    address: u64,
    offset: u64,
    file_bytes: u64,
    memory_bytes: u64,
    protection: i32,
}

pub struct Loaded {
    pub entry: u64,
    pub stack_pointer: u64,
    pub auxv: Vec<u8>,
}

pub fn load(exec: &Exec, vdso: Option<u64>) -> Result<Loaded, Refusal> {
    let (image, bias) = map_file(&exec.executable)?;
    let interpreter = image.interpreter.as_deref().map(map_file).transpose()?;
    let in_segment = |segment: &&Segment| {
        (segment.offset..segment.offset + segment.file_bytes).contains(&image.headers_offset)
    };
    let headers = image
        .segments
        .iter()
        .find(in_segment)
        .map_or(0, |segment| segment.address + image.headers_offset - segment.offset);
    let facts = [
        (AT_PHDR, bias + headers),
        (AT_PHNUM, image.header_count),
        (AT_ENTRY, bias + image.entry),
        (AT_BASE, interpreter.as_ref().map_or(0, |(_, bias)| *bias)),
        (AT_SYSINFO_EHDR, vdso.unwrap_or(0)),
    ];
    let bytes = page_up(sys::stack_limit().min(layout::MAX_STACK));
    let protection = sys::READ_WRITE | if image.executable_stack { libc::PROT_EXEC } else { 0 };
    sys::map(layout::STACK_TOP - bytes..layout::STACK_TOP, protection, None)
        .map_err(Refusal::Memory)?;
    let (stack_pointer, auxv) = fill_stack(exec, &facts)
        .map_err(|cause| Refusal::Start { program: exec.executable.clone(), cause })?;
    let entry = interpreter.map_or(bias + image.entry, |(image, bias)| bias + image.entry);
    Ok(Loaded { entry, stack_pointer, auxv })
}

impl Image {
    /// `None` unless the file is an executable for this CPU.
    pub fn read(file: &File) -> Option<Self> {
        sys::with_contents(file, Self::parse).ok()?
    }

    fn parse(data: &[u8]) -> Option<Self> {
        let header = FileHeader64::<LE>::parse(data).ok()?;
        if header.e_machine(LE) != elf::EM_X86_64
            || ![elf::ET_EXEC, elf::ET_DYN].contains(&header.e_type(LE))
        {
            return None;
        }
        let headers = header.program_headers(LE, data).ok()?;
        let of_type = |kind| headers.iter().filter(move |header| header.p_type(LE) == kind);
        let permissions = [
            (elf::PF_R, libc::PROT_READ),
            (elf::PF_W, libc::PROT_WRITE),
            (elf::PF_X, libc::PROT_EXEC),
        ];
        let protection = |header: &elf::ProgramHeader64<LE>| -> i32 {
            permissions
                .iter()
                .filter(|(flag, _)| header.p_flags(LE).contains(*flag))
                .map(|(_, protection)| protection)
                .sum()
        };
        let segments = of_type(elf::PT_LOAD).map(|header| {
            header.data(LE, data).ok()?;
            header
                .p_vaddr(LE)
                .checked_add(header.p_memsz(LE))
                .filter(|&end| end < layout::HEADER)?;
            Some(Segment {
                address: header.p_vaddr(LE),
                offset: header.p_offset(LE),
                file_bytes: header.p_filesz(LE),
                memory_bytes: header.p_memsz(LE),
                protection: protection(header),
            })
        });
        let interpreter = headers.iter().find_map(|header| header.interpreter(LE, data).ok()?);
        Some(Image {
            relocatable: header.e_type(LE) == elf::ET_DYN,
            entry: header.e_entry(LE),
            headers_offset: header.e_phoff(LE),
            header_count: headers.len() as u64,
            segments: segments.collect::<Option<_>>()?,
            executable_stack: of_type(elf::PT_GNU_STACK)
                .any(|header| protection(header) & libc::PROT_EXEC != 0),
            interpreter: interpreter.map(|path| OsStr::from_bytes(path).into()),
        })
    }
}

/// Returns what was added to the file's addresses.
fn map_file(path: &Path) -> Result<(Image, u64), Refusal> {
    let failed = |cause| Refusal::Start { program: path.to_owned(), cause };
    let file = File::open(path).map_err(failed)?;
    let image = Image::read(&file).ok_or(Refusal::Program {
        program: path.to_owned(),
        reason: "is not an intact x86-64 executable",
    })?;
    let end = image
        .segments
        .iter()
        .map(|segment| segment.address + segment.memory_bytes)
        .max()
        .unwrap_or(0);
    let bias = match image.interpreter {
        _ if !image.relocatable => 0,
        _ if end > layout::MAX_NEAR_EXECUTABLE => layout::HEAP.end,
        Some(_) => layout::EXECUTABLE,
        // The kernel treats a static PIE as it does an interpreter.
        None => layout::INTERPRETER,
    };
    image.segments.iter().try_for_each(|segment| segment.map(&file, bias)).map_err(failed)?;
    Ok((image, bias))
}

impl Segment {
    fn map(&self, file: &File, bias: u64) -> io::Result<()> {
        let start = bias + self.address;
        let mut zeroed_from = page_down(start);
        if self.file_bytes > 0 {
            let file_end = start + self.file_bytes;
            zeroed_from = page_up(file_end);
            sys::map(
                page_down(start)..zeroed_from,
                self.protection,
                Some((file, page_down(self.offset))),
            )?;
            if self.memory_bytes > self.file_bytes {
                // The kernel too leaves the rest of the page alone where it cannot be written.
                let _ = sys::write(file_end, &vec![0; (zeroed_from - file_end) as usize]);
            }
        }
        let zeroed = zeroed_from..page_up(start + self.memory_bytes);
        if zeroed.is_empty() { Ok(()) } else { sys::map(zeroed, self.protection, None) }
    }
}

/// Returns the stack pointer and the auxiliary vector, which is ours but for `facts` and its strings.
fn fill_stack(exec: &Exec, facts: &[(u64, u64)]) -> io::Result<(u64, Vec<u8>)> {
    let write = |address, bytes: &[u8]| {
        sys::write(address, bytes).map_err(|_| io::Error::from_raw_os_error(libc::E2BIG))
    };
    let strings = [&exec.argv[..], &exec.envp, std::slice::from_ref(&exec.name)]
        .map(procfs::terminated)
        .concat();
    let mut next = layout::STACK_TOP - 8 - strings.len() as u64;
    write(next, &strings)?;
    let platform = (next & !15) - PLATFORM.len() as u64;
    write(platform, PLATFORM)?;
    let random = platform - 16;
    sys::syscall(libc::SYS_getrandom, [random, 16, libc::GRND_INSECURE.into()]);

    let mut words = vec![exec.argv.len() as u64];
    for list in [&exec.argv, &exec.envp] {
        for string in list {
            words.push(next);
            next += string.len() as u64 + 1;
        }
        words.push(0);
    }
    let facts =
        [facts, &[(AT_EXECFN, next), (AT_PLATFORM, platform), (AT_RANDOM, random)]].concat();
    let mut auxv = std::fs::read("/proc/self/auxv")?;
    for [key, value] in auxv.as_chunks_mut::<8>().0.as_chunks_mut::<2>().0 {
        if let Some((_, fact)) = facts.iter().find(|(known, _)| *known == u64::from_le_bytes(*key))
        {
            *value = fact.to_le_bytes();
        }
    }
    let table: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).chain(auxv.iter().copied()).collect();
    let stack_pointer = (random - table.len() as u64) & !15;
    write(stack_pointer, &table)?;
    Ok((stack_pointer, auxv))
}
