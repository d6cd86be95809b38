import NearbySystem
import Testing

@Suite struct BufferRingTests {
  func fill(_ ring: inout BufferRing, with byte: UInt8) -> KeptBytes {
    ring.renew()
    ring.current.bytes.initializeMemory(as: UInt8.self, repeating: byte)
    return ring.keep(UnsafeRawBufferPointer(ring.current[0..<2]))
  }

  func contents(of kept: KeptBytes) -> (bytes: [UInt8], place: UnsafeRawPointer?) {
    var seen: ([UInt8], UnsafeRawPointer?) = ([], nil)
    kept.withBytes { seen = (Array($0), $0.baseAddress) }
    return seen
  }

  @Test func keptBytesStayWhereTheyAreUntilTheRingIsUsedUpAndAreThenCopied() {
    var ring = BufferRing(bufferSize: 8, limit: 3)
    var (kept, buffers, areInPlace): ([KeptBytes], Set<UnsafeRawPointer?>, [Bool]) = ([], [], [])
    for byte in UInt8(0)..<5 {
      kept.append(fill(&ring, with: byte))
      let place = UnsafeRawPointer(ring.current.bytes.baseAddress)
      buffers.insert(place)
      areInPlace.append(contents(of: kept[Int(byte)]).place == place)
    }
    #expect(kept.map { contents(of: $0).bytes } == (0..<5).map { [$0, $0] })
    #expect(areInPlace == [true, true, false, false, false] && buffers.count == 3)

    kept.removeAll()
    let again = fill(&ring, with: 9)
    #expect(contents(of: again).place == UnsafeRawPointer(ring.current.bytes.baseAddress))
    #expect(
      [7].withUnsafeBytes { contents(of: again.appending($0.part(from: 0, upTo: 1))).bytes } == [9, 9, 7])
  }
}
