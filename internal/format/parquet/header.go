package parquet

type pageType int32

const (
	pageData pageType = iota
	pageIndex
	pageDictionary
	pageDataV2
)

type encoding int32

const (
	encodingPlain           encoding = 0
	encodingPlainDictionary encoding = 2
	encodingRLE             encoding = 3
	encodingDelta           encoding = 5
	encodingDeltaLength     encoding = 6
	encodingDeltaBytes      encoding = 7
	encodingRLEDictionary   encoding = 8
	encodingStreamSplit     encoding = 9
)

func (e encoding) usesDictionary() bool {
	return e == encodingPlainDictionary || e == encodingRLEDictionary
}

// A pageHeader is parquet.thrift's PageHeader, merged with the header of its
// page's type. The case labels below are field ids.
type pageHeader struct {
	typ                      pageType
	compressed, uncompressed int
	crc                      uint32
	hasCRC                   bool
	entries                  int // values and nulls
	encoding                 encoding

	// Version 1 data pages only.
	repEncoding, defEncoding encoding

	// Version 2 data pages only.
	rows               int
	repBytes, defBytes int
	stored             bool // the values are not compressed
}

func (h *pageHeader) decode(t *thrift) {
	described := pageIndex
	for id := range t.fields {
		switch id {
		case 1:
			h.typ = pageType(t.int32())
		case 2:
			h.uncompressed = t.size()
		case 3:
			h.compressed = t.size()
		case 4:
			h.crc, h.hasCRC = uint32(t.int32()), true
		case 5:
			described = pageData
			h.decodeV1(t)
		case 7:
			described = pageDictionary
			h.decodeV1(t)
		case 8:
			described = pageDataV2
			h.decodeV2(t)
		}
	}
	if h.typ != described {
		t.fail()
	}
}

// decodeV1 decodes a DataPageHeader or a DictionaryPageHeader, which begin alike.
func (h *pageHeader) decodeV1(t *thrift) {
	for id := range t.fields {
		switch {
		case id == 1:
			h.entries = t.size()
		case id == 2:
			h.encoding = encoding(t.int32())
		case id == 3 && h.typ == pageData:
			h.defEncoding = encoding(t.int32())
		case id == 4 && h.typ == pageData:
			h.repEncoding = encoding(t.int32())
		}
	}
}

func (h *pageHeader) decodeV2(t *thrift) {
	for id := range t.fields {
		switch id {
		case 1:
			h.entries = t.size()
		case 3:
			h.rows = t.size()
		case 4:
			h.encoding = encoding(t.int32())
		case 5:
			h.defBytes = t.size()
		case 6:
			h.repBytes = t.size()
		case 7:
			h.stored = !t.bool()
		}
	}
}
