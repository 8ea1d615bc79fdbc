/* Printed by nurlc. For gcc or clang, with -ffp-contract=off. */

typedef __INT8_TYPE__ i8;
typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef float f32;
typedef double f64;
typedef void *address;
typedef u64 v128 __attribute__((vector_size(16)));

/* The T at an address, whatever its alignment and whichever type was last stored there. */
#define IN_MEMORY(T, type) struct __attribute__((packed, may_alias)) T##$$at { type it; }
#define AT(T, pointer) (((struct T##$$at *)(pointer))->it)

/* Threads may race on a scalar global. */
#define LOAD(global) ({ __typeof__(global) $value; __atomic_load(&global, &$value, __ATOMIC_RELAXED); $value; })
#define STORE(global, value) __atomic_store(&global, &(__typeof__(global)){value}, __ATOMIC_RELAXED)

#ifdef __SSE2__
#define LANE_MASK(bytes) __builtin_ia32_pmovmskb128(bytes)
#else
#define LANE_MASK(bytes) ({ u32 $mask = 0; for (int $k = 16; $k--;) { $mask = $mask << 1 | (u8)(bytes)[$k] >> 7; } $mask; })
#endif

void asan$$poison(address, u64) __asm__("__asan_poison_stack_memory");
void asan$$unpoison(address, u64) __asm__("__asan_unpoison_stack_memory");

#define HAS_LAYOUT(tag, size, align) \
  _Static_assert(sizeof(struct tag) == size && _Alignof(struct tag) == align, "the layout of " #tag)
#define HAS_OFFSET(tag, field, offset) \
  _Static_assert(__builtin_offsetof(struct tag, field) == offset, "the offset of " #field " in " #tag)

_Static_assert(sizeof(_Bool) == 1 && sizeof(f32) == 4 && sizeof(f64) == 8 && sizeof(address) == 8, "scalar sizes");
_Static_assert((i8)255 == -1 && -2 >> 1 == -1, "signed conversions wrap, and signed shifts keep the sign");

