package otlp

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"mcpg/target/wire"
)

// This file turns OTLP's JSON encoding into its protobuf encoding, for the few
// fields that our spans have. The generated packages would add megabytes to the
// binary, and their registration to the start of every verb.

// Protobuf's wire types.
const (
	wireVarint  = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

type fieldType uint8

const (
	stringField fieldType = iota
	hexField              // bytes, which the JSON has in hexadecimal
	varintField
	boolField
	fixed64Field
	messageField
)

type field struct {
	number  uint64
	kind    fieldType
	members fields // of a message
}

// fields describes a message, by the JSON names of its fields.
type fields map[string]field

// exportRequestFields describes an ExportTraceServiceRequest, as opentelemetry-proto numbers it.
func exportRequestFields() fields {
	anyValue := fields{"stringValue": {1, stringField, nil}, "boolValue": {2, boolField, nil}, "intValue": {3, varintField, nil}}
	keyValue := fields{"key": {1, stringField, nil}, "value": {2, messageField, anyValue}}
	status := fields{"message": {2, stringField, nil}, "code": {3, varintField, nil}}
	span := fields{
		"traceId":           {1, hexField, nil},
		"spanId":            {2, hexField, nil},
		"traceState":        {3, stringField, nil},
		"parentSpanId":      {4, hexField, nil},
		"name":              {5, stringField, nil},
		"kind":              {6, varintField, nil},
		"startTimeUnixNano": {7, fixed64Field, nil},
		"endTimeUnixNano":   {8, fixed64Field, nil},
		"attributes":        {9, messageField, keyValue},
		"status":            {15, messageField, status},
	}
	scope := fields{"name": {1, stringField, nil}, "version": {2, stringField, nil}}
	scopeSpans := fields{"scope": {1, messageField, scope}, "spans": {2, messageField, span}}
	resource := fields{"attributes": {1, messageField, keyValue}}
	resourceSpans := fields{"resource": {1, messageField, resource}, "scopeSpans": {2, messageField, scopeSpans}}
	return fields{"resourceSpans": {1, messageField, resourceSpans}}
}

func encodeMessage(object wire.JSON, described fields) []byte {
	var out []byte
	for name, value := range object.Members() {
		f, ok := described[name]
		if !ok {
			continue
		}
		if !value.IsArray() {
			out = f.appendValue(out, value)
		}
		for element := range value.Elements() {
			out = f.appendValue(out, element)
		}
	}
	return out
}

func (f field) appendValue(out []byte, value wire.JSON) []byte {
	var content []byte
	switch f.kind {
	case boolField, varintField:
		number, _ := strconv.ParseInt(value.Text(), 10, 64) // false reads as 0
		if value.Bool() {
			number = 1
		}
		out = binary.AppendUvarint(out, f.number<<3|wireVarint)
		return binary.AppendUvarint(out, uint64(number))
	case fixed64Field:
		number, _ := strconv.ParseUint(value.Text(), 10, 64) // this package wrote it
		out = binary.AppendUvarint(out, f.number<<3|wireFixed64)
		return binary.LittleEndian.AppendUint64(out, number)
	case stringField:
		content = []byte(value.Str())
	case hexField:
		content, _ = hex.DecodeString(value.Str()) // this package wrote it
	case messageField:
		content = encodeMessage(value, f.members)
	}
	out = binary.AppendUvarint(out, f.number<<3|wireBytes)
	out = binary.AppendUvarint(out, uint64(len(content)))
	return append(out, content...)
}

// fieldValue is a varint, or a string or message.
type fieldValue struct {
	number uint64
	bytes  []byte
}

// readField returns the field with a number. It is empty if the message lacks it, or is broken.
func readField(message []byte, wanted uint64) fieldValue {
	for len(message) > 0 {
		tag, tagSize := binary.Uvarint(message)
		if tagSize <= 0 {
			break
		}
		message = message[tagSize:]
		var value fieldValue
		var size int
		switch tag & 7 {
		case wireVarint:
			value.number, size = binary.Uvarint(message)
		case wireBytes:
			length, lengthSize := binary.Uvarint(message)
			if lengthSize > 0 && length <= uint64(len(message)-lengthSize) {
				size = lengthSize + int(length)
				value.bytes = message[lengthSize:size]
			}
		case wireFixed64:
			size = 8
		case wireFixed32:
			size = 4
		}
		if size <= 0 || size > len(message) {
			break
		}
		if tag>>3 == wanted {
			return value
		}
		message = message[size:]
	}
	return fieldValue{}
}
