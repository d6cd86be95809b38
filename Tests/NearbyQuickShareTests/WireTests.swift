import NearbySystem
import Testing

@testable import NearbyQuickShare

@Suite struct WireTests {
  @Test func zerosAreWrittenAndANegativeTakesTenBytes() {
    let message = ProtoWriter {
      $0.add(1, 0)
      $0.add(2, Int32(-1))
    }
    #expect(message.bytes.hex == "080010ffffffffffffffffff01")
  }

  @Test func unknownFieldsOfEveryWireTypeAreSkipped() throws {
    let bytes = [UInt8](hex: "1901020304050607081d010203041a02aabb0807")!
    #expect(try bytes.readingMessage { try $0.integer(1) } == 7)
    #expect(throws: MalformedData.self) { try [UInt8](hex: "1a05aa")!.readingMessage { try $0.integer(1) } }
  }

  @Test func unfinishedMessagesAreBoundedInCountAndSize() throws {
    func begin(_ size: Int, in assembler: inout MessageAssembler) throws {
      _ = try assembler.add(Chunk(header: PayloadHeader(kind: .bytes, size: UInt64(size)), offset: 0))
    }
    var (many, large) = (MessageAssembler(), MessageAssembler())
    for _ in 0..<QuickShareLimits.openMessages { try begin(1, in: &many) }
    #expect(throws: MalformedData.self) { try begin(1, in: &many) }
    try begin(QuickShareLimits.messageBytes, in: &large)
    #expect(throws: MalformedData.self) { try begin(1, in: &large) }
    #expect(throws: MalformedData.self) { try begin(.max, in: &large) }
  }

  @Test func anOfferOfTooManyThingsIsRefusedWhileItIsRead() {
    let frame = ProtoWriter.frame(ofType: 1) { body in
      for _ in 0...QuickShareLimits.attachments { body.add(1, []) }
    }
    #expect(throws: MalformedData.self) { try frame.bytes.readingMessage(SharingFrame.init) }
  }
}
