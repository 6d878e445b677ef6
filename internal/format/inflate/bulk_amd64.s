//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The speed of the loop is the latency of two table look-ups, each of which
// needs the bits that the one before left. BITS keeps two consumed bits at its
// bottom, so that a mask alone turns it into a byte offset in a table.

#define ENTRY     AX
#define MATCH     BX  // a distance's entry, then the distance
#define COUNT     CX  // in its low 6 bits, how many of BITS lie before IN
#define TMP       DX
#define IN        SI
#define OUT       DI
#define BITS      R8
#define SYMBOLS   R9
#define DISTANCES R10
#define NONE      R11
#define LENGTH    R12
#define FROM      R13
#define START     R14 // of the output
#define BRANCH    R15 // the flags of the entries that leave the straight path

#define KEPT 2
#define OFFSET_MASK(bits) $(((1<<bits)-1)<<KEPT)

// REFILL makes all 64 bits of BITS valid, and COUNT at least 56.
#define REFILL \
	SHLXQ COUNT, (IN), TMP \
	ORQ   TMP, BITS        \
	MOVL  COUNT, TMP       \
	NOTL  TMP              \
	ANDL  $56, TMP         \
	SHRL  $3, TMP          \
	ADDQ  TMP, IN          \
	ORL   $56, COUNT

// LOOK_UP loads the next entry. An iteration consumes 48 bits at most, so it need not
// wait for a refill.
#define LOOK_UP \
	MOVL BITS, ENTRY                           \
	ANDL OFFSET_MASK(const_symbolBits), ENTRY  \
	MOVL (SYMBOLS)(ENTRY*1), ENTRY

// NEXT begins another iteration, if there is room for one.
#define NEXT \
	CMPQ IN, lastIn-8(SP)     \
	JHI  done                 \
	REFILL                    \
	CMPQ OUT, lastOut-16(SP)  \
	JLS  turn                 \
	JMP  done

// LITERALS consumes ENTRY, and writes its literals.
#define LITERALS \
	SUBL  ENTRY, COUNT                  \
	RORXL $const_valueShift, ENTRY, TMP \
	MOVW  TMP, (OUT)                    \
	MOVL  ENTRY, TMP                    \
	SHRL  $const_literalsShift, TMP     \
	ADDQ  TMP, OUT

#define ONLY_LITERALS \
	SHRXQ ENTRY, BITS, BITS \
	LITERALS                \
	LOOK_UP

#define MORE_LITERALS \
	TESTB $const_noMatch, ENTRY \
	JZ    next                  \
	ONLY_LITERALS

// SECOND_LEVEL follows the link in e, whose table has the given first level.
#define SECOND_LEVEL(e, table, bits) \
	RORXQ   $(bits+KEPT), BITS, TMP                 \
	ANDL    $((1<<(const_maxWordBits-bits))-1), TMP \
	SHRL    $const_valueShift, e                    \
	MOVWLZX e, e                                    \
	ADDL    TMP, e                                  \
	MOVL    (table)(e*4), e

// func decodeAVX2(d *decoder, t *tables, none *[256]entry, branchOn entry) (ok bool)
TEXT ·decodeAVX2(SB), NOSPLIT, $16-33
	MOVQ d+0(FP), AX
	MOVQ t+8(FP), SYMBOLS
	LEAQ tables_distances(SYMBOLS), DISTANCES
	MOVQ none+16(FP), NONE
	MOVL branchOn+24(FP), BRANCH

	MOVQ decoder_dst(AX), START
	MOVQ decoder_dst+8(AX), TMP
	LEAQ -const_dstMargin(START)(TMP*1), TMP
	MOVQ TMP, lastOut-16(SP)
	MOVQ decoder_out(AX), OUT
	ADDQ START, OUT

	MOVQ decoder_src(AX), IN
	MOVQ decoder_src+8(AX), TMP
	LEAQ -8(IN)(TMP*1), TMP
	MOVQ TMP, lastIn-8(SP)

	// The block's header has provided the bits to keep.
	MOVQ  decoder_bit(AX), BX
	SUBQ  $KEPT, BX
	MOVQ  BX, TMP
	SHRQ  $3, TMP
	ADDQ  TMP, IN
	ANDL  $7, BX
	SHRXQ BX, (IN), BITS
	ADDQ  $7, IN
	MOVL  $56, COUNT
	SUBL  BX, COUNT
	REFILL
	LOOK_UP

	PCALIGN $64

turn:
	TESTL BRANCH, ENTRY
	JNZ   branch

	SHRXQ   ENTRY, BITS, BITS
	MOVQ    DISTANCES, FROM
	TESTB   $const_noMatch, ENTRY
	CMOVQNE NONE, FROM
	MOVL    BITS, MATCH
	ANDL    OFFSET_MASK(const_distanceBits), MATCH
	MOVL    (FROM)(MATCH*1), MATCH
	LITERALS
	RORXL   $const_lengthShift, ENTRY, LENGTH
	ANDL    $const_maxSequenceLength, LENGTH

distance:
	TESTB $const_special, MATCH
	JNZ   longDistance

	RORXQ   $KEPT, BITS, FROM
	SHRXQ   MATCH, BITS, BITS
	LOOK_UP
	SUBL    MATCH, COUNT
	BZHIL   MATCH, FROM, FROM
	RORXL   $const_valueShift, MATCH, TMP
	SHRXL   TMP, FROM, FROM
	MOVLQSX MATCH, MATCH
	SARQ    $const_distanceShift, MATCH
	ADDQ    FROM, MATCH
	MOVQ    OUT, FROM
	SUBQ    MATCH, FROM
	CMPQ    FROM, START
	JLT     malformed

	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (OUT)
	CMPQ    MATCH, LENGTH
	JCS     copyMore
	CMPL    LENGTH, $32
	JHI     copyMore
	ADDQ    LENGTH, OUT
	NEXT

	// Each copy is good for the lesser of 32 bytes and the distance. Any multiple
	// of the distance serves as well, so a short one doubles.
copyMore:
	ADDQ OUT, LENGTH

widen:
	CMPQ    MATCH, $32
	JCC     copyWide
	ADDQ    MATCH, OUT
	ADDQ    MATCH, MATCH
	CMPQ    OUT, LENGTH
	JCC     copied
	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (OUT)
	JMP     widen

copyWide:
	ADDQ    $32, OUT
	ADDQ    $32, FROM
	CMPQ    OUT, LENGTH
	JCC     copied
	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (OUT)
	JMP     copyWide

copied:
	MOVQ LENGTH, OUT
	NEXT

	PCALIGN $32

branch:
	TESTB $const_special, ENTRY
	JNZ   notSequence
	ONLY_LITERALS
	MORE_LITERALS
	MORE_LITERALS
	MORE_LITERALS

next:
	NEXT

notSequence:
	TESTL $const_anyKind, ENTRY
	JZ    longLength
	TESTL $const_kindLink, ENTRY
	JZ    done
	SECOND_LEVEL(ENTRY, SYMBOLS, const_symbolBits)
	JMP   turn

longLength:
	SHRXQ   ENTRY, BITS, BITS
	SUBL    ENTRY, COUNT
	RORXL   $const_valueShift, ENTRY, LENGTH
	MOVWLZX LENGTH, LENGTH
	SHRL    $const_lengthShift, ENTRY
	RORXQ   $KEPT, BITS, TMP
	BZHIL   ENTRY, TMP, TMP
	ADDL    TMP, LENGTH
	SHRXQ   ENTRY, BITS, BITS
	SUBL    ENTRY, COUNT
	MOVL    BITS, MATCH
	ANDL    OFFSET_MASK(const_distanceBits), MATCH
	MOVL    (DISTANCES)(MATCH*1), MATCH
	JMP     distance

longDistance:
	TESTL $const_kindLink, MATCH
	JZ    malformed
	SECOND_LEVEL(MATCH, DISTANCES, const_distanceBits)
	JMP   distance

malformed:
	MOVB $0, ok+32(FP)
	VZEROUPPER
	RET

done:
	MOVQ d+0(FP), AX
	SUBQ START, OUT
	MOVQ OUT, decoder_out(AX)
	SUBQ decoder_src(AX), IN
	ANDL $63, COUNT
	NEGQ COUNT
	LEAQ KEPT(COUNT)(IN*8), IN
	MOVQ IN, decoder_bit(AX)
	MOVB $1, ok+32(FP)
	VZEROUPPER
	RET
