import CLinux
import Glibc

/// An open regular file, read and written at offsets. `Folder` opens it.
package struct File: OpenItem {
  package let descriptor: Descriptor

  /// Fills `buffer`, unless the file ends first. Returns the count.
  package func read(into buffer: UnsafeMutableRawBufferPointer, at offset: UInt64) throws(SystemError) -> Int
  {
    var done = 0
    while let start = buffer.baseAddress, done < buffer.count {
      let count = try fileCall("pread") {
        pread(descriptor.raw, start + done, buffer.count - done, off_t(clamping: offset &+ UInt64(done)))
      }
      if count == 0 { break }
      done += count
    }
    return done
  }

  /// The whole of a small file.
  ///
  /// - Throws: `fileTooLarge` past `limit` bytes.
  package func contents(limit: Int) throws -> [UInt8] {
    let size = try status().size
    guard size <= limit else { throw SystemError("pread", .fileTooLarge) }
    return try [UInt8](unsafeUninitializedCapacity: Int(size)) { buffer, count in
      count = try read(
        into: UnsafeMutableRawBufferPointer(start: buffer.baseAddress, count: Int(size)), at: 0)
    }
  }

  /// Compares the first `size` bytes. Where both files have a hole, it reads nothing.
  package func hasSameContents(as other: File, size: UInt64) throws -> Bool {
    let (own, others) = (Buffer(capacity: 64 << 10), Buffer(capacity: 64 << 10))
    defer { withExtendedLifetime((own, others)) {} }
    var offset: UInt64 = 0
    var (ownRuns, otherRuns) = (DataRuns(of: self, size: size), DataRuns(of: other, size: size))
    while offset < size {
      let runs = [ownRuns.first(in: offset..<size), otherRuns.first(in: offset..<size)]
      let run = runs[0].lowerBound <= runs[1].lowerBound ? runs[0] : runs[1]
      for start in stride(from: run.lowerBound, to: run.upperBound, by: own.capacity) {
        try Task.checkCancellation()
        let piece = 0..<Int(min(UInt64(own.capacity), run.upperBound - start))
        let count = try read(into: own[piece], at: start)
        guard try other.read(into: others[piece], at: start) == count,
          memcmp(own.bytes.baseAddress!, others.bytes.baseAddress!, count) == 0
        else { return false }
      }
      offset = run.upperBound
    }
    return true
  }

  package func write(_ bytes: UnsafeRawBufferPointer, at offset: UInt64) throws(SystemError) {
    var done = 0
    while let start = bytes.baseAddress, done < bytes.count {
      done += try fileCall("pwrite") {
        pwrite(descriptor.raw, start + done, bytes.count - done, off_t(clamping: offset &+ UInt64(done)))
      }
    }
  }

  /// Cuts the file short, or extends it with a hole.
  package func resize(to size: UInt64) throws(SystemError) {
    try fileCall("ftruncate") { ftruncate(descriptor.raw, off_t(clamping: size)) }
  }

  /// The first run of data from `offset` on, within `size`; an empty one at `size` when only a hole is
  /// left. Where the file system cannot tell, all is data.
  package func data(from offset: UInt64, size: UInt64) -> Range<UInt64> {
    do {
      let start = try fileCall("lseek") { clinux_seek_data(descriptor.raw, Int64(clamping: offset)) }
      let end = try fileCall("lseek") { clinux_seek_hole(descriptor.raw, start) }
      guard offset <= start, start < end else { return offset..<size }
      return min(UInt64(start), size)..<min(UInt64(end), size)
    } catch {
      return (error.code == .noSuchAddress ? size : offset)..<size
    }
  }

  /// Asks the kernel to begin writing a range out, so that a later `flush` has little left to do.
  package func startWriteback(of range: Range<UInt64>) {
    let length = range.upperBound - range.lowerBound
    _ = clinux_start_writeback(descriptor.raw, Int64(clamping: range.lowerBound), Int64(clamping: length))
  }

  /// Whether some program has the file open or mapped for writing. Nil where Linux does not tell, as of another
  /// user's file.
  package var hasWriters: Bool? {
    do { return try fileCall("lease") { clinux_try_read_lease(descriptor.raw) } != 0 } catch {
      return error.code == .wouldBlock ? true : nil
    }
  }

  /// Whether every write from now on will move the file's ctime. One to a mapped page that is dirty does not.
  package func showsLaterWrites() -> Bool {
    hasWriters.map { !$0 }
      ?? ((try? fileCall("sync_file_range") { clinux_write_back(descriptor.raw) }) != nil)
  }

  /// Drops the file's cached pages, so that the next read shows what the disk holds.
  package func forgetCache() {
    _ = try? fileCall("fadvise") { posix_fadvise(descriptor.raw, 0, 0, POSIX_FADV_DONTNEED) }
  }

  /// A second handle on the same open file, which learns of the same failed writes.
  package func duplicate() throws(SystemError) -> File {
    File(descriptor: try Descriptor(duplicating: descriptor.raw))
  }

  /// Closes the file. Network file systems report failed writes here.
  package func close() throws(SystemError) {
    try fileCall("close") { 0 }
    try descriptor.close()
  }
}
