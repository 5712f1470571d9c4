package instrument

// The opcodes that this package reads or writes by name.
const (
	opUnreachable   = 0x00
	opNop           = 0x01
	opBlock         = 0x02
	opLoop          = 0x03
	opIf            = 0x04
	opElse          = 0x05
	opEnd           = 0x0b
	opBr            = 0x0c
	opBrIf          = 0x0d
	opBrTable       = 0x0e
	opReturn        = 0x0f
	opCall          = 0x10
	opCallIndirect  = 0x11
	opDrop          = 0x1a
	opSelect        = 0x1b
	opSelectTyped   = 0x1c
	opLocalGet      = 0x20
	opLocalSet      = 0x21
	opLocalTee      = 0x22
	opGlobalGet     = 0x23
	opGlobalSet     = 0x24
	opTableGet      = 0x25
	opTableSet      = 0x26
	opFirstAccess   = 0x28 // i32.load
	opI32Load8U     = 0x2d
	opFirstStore    = 0x36 // i32.store
	opLastAccess    = 0x3e // i64.store32
	opMemorySize    = 0x3f
	opMemoryGrow    = 0x40
	opI32Const      = 0x41
	opI64Const      = 0x42
	opF32Const      = 0x43
	opF64Const      = 0x44
	opFirstNumeric  = 0x45 // i32.eqz
	opI32Eqz        = 0x45
	opI32Eq         = 0x46
	opI32LtS        = 0x48
	opI64Eq         = 0x51
	opI32Add        = 0x6a
	opI32Sub        = 0x6b
	opI32Mul        = 0x6c
	opI32DivS       = 0x6d
	opI32DivU       = 0x6e
	opI32RemS       = 0x6f
	opI32RemU       = 0x70
	opI32Or         = 0x72
	opI32ShrU       = 0x76
	opI64Add        = 0x7c
	opI64Sub        = 0x7d
	opI64Mul        = 0x7e
	opI64DivS       = 0x7f
	opI64DivU       = 0x80
	opI64RemS       = 0x81
	opI64RemU       = 0x82
	opI32WrapI64    = 0xa7
	opI64ExtendI32S = 0xac
	opI64ExtendI32U = 0xad
	opLastNumeric   = 0xc4 // i64.extend32_s
	opRefNull       = 0xd0
	opRefIsNull     = 0xd1
	opRefFunc       = 0xd2
	prefixBulk      = 0xfc
	prefixVector    = 0xfd
)

// Opcodes after prefixBulk.
const (
	bulkLastTruncate = 7
	bulkMemoryInit   = 8
	bulkDataDrop     = 9
	bulkMemoryCopy   = 10
	bulkMemoryFill   = 11
	bulkTableInit    = 12
	bulkElementDrop  = 13
	bulkTableCopy    = 14
	bulkTableGrow    = 15
	bulkTableSize    = 16
	bulkTableFill    = 17
)

// Opcodes after prefixVector.
const (
	vectorLastAccess      = 0x0b // v128.store
	vectorConst           = 0x0c
	vectorShuffle         = 0x0d
	vectorFirstLane       = 0x15
	vectorLastLane        = 0x22
	vectorFirstLaneAccess = 0x54
	vectorLastLaneAccess  = 0x5b
	vectorLoad32Zero      = 0x5c
	vectorLoad64Zero      = 0x5d
	vectorLast            = 0xff

	vectorUnassigned = "\x9a\xa2\xa5\xa6\xaf\xb0\xb2\xb3\xb4\xbb\xc2\xc5\xc6\xcf\xd0\xd2\xd3\xd4\xe2\xee"
)

// operands returns how many values an instruction takes, if it pushes one, cannot trap and changes nothing.
func operands(op byte) (n int, pure bool) {
	within := func(first, last byte) bool { return op >= first && op <= last }
	switch {
	case op == opGlobalGet, op == opF32Const, op == opF64Const:
		return 0, true
	case op == opSelect:
		return 3, true
	case !within(opFirstNumeric, opLastNumeric),
		within(opI32DivS, opI32RemU), within(opI64DivS, opI64RemU),
		within(0xa8, 0xab), within(0xae, 0xb1): // floats to integers
		return 0, false
	case op == opI32Eqz, op == 0x50, // i64.eqz
		within(0x67, 0x69), within(0x79, 0x7b), // counts of bits
		within(0x8b, 0x91), within(0x99, 0x9f), // from abs to sqrt
		op >= opI32WrapI64: // conversions
		return 1, true
	}
	return 2, true
}

// proposal names the extension that an opcode outside WebAssembly 2.0 comes from.
func proposal(op byte) string {
	switch op {
	case 0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f:
		return "exception handling"
	case 0x12, 0x13:
		return "tail calls"
	case 0x14, 0x15, 0xd3, 0xd4, 0xd5, 0xd6, 0xfb:
		return "garbage collection or typed references"
	case 0xfe:
		return "threads"
	default:
		return "unknown"
	}
}

func appendI32(b []byte, v int32) []byte { return appendSigned(append(b, opI32Const), int64(v)) }

func appendOp(b []byte, op byte, index uint32) []byte { return appendU32(append(b, op), index) }
