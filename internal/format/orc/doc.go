// Package orc decodes ORC files into Arrow arrays.
//
// [ReadFooter] gives a file's schema and statistics. [Footer.Column] opens one
// top-level column of one stripe, which is then read from front to back.
//
// Hudi keeps instants in ORC's timestamp type, so a timestamp is read as the
// instant that its writer was given, not as that writer's wall clock. Dates and
// timestamps are never moved between calendars: Hudi stores Gregorian values
// under a footer that says Julian. A union is read as a struct of member0,
// member1 and so on, as package avro reads it.
//
// Damage is a [fault.ErrCorrupt] that does not name the file. Errors of the
// [io.ReaderAt] are wrapped and have no class.
//
// The format is specified at https://orc.apache.org/specification/ORCv1.
package orc
