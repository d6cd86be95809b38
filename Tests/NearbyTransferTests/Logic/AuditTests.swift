import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite struct AuditTests {
  static func offer(
    _ names: [String], others: Int = 0, files: Int, folders: Int = 0, bytes: UInt64? = 0, data: UInt64 = 0
  ) -> Offer {
    var offer = Offer()
    offer.names = names.map { FileName(checked: $0.utf8) }
    (offer.otherNameCount, offer.fileCount, offer.folderCount) = (others, files, folders)
    (offer.byteCount, offer.dataByteCount, offer.text) = (bytes, data, "hello")
    return offer
  }

  @Test(arguments: [
    offer([], others: 3, files: 3), offer(["a"], others: 1, files: 2), offer([], files: 3),
    offer([], files: 0, folders: 1), offer(["a"], files: 2), offer(["a", "a"], files: 2),
    offer(["a"], files: 0),
    offer([], files: 0, bytes: 1), offer(["d"], files: 0, folders: 1, bytes: nil, data: 1),
    offer(["a"], files: 1, bytes: 1, data: 2),
  ])
  func anOfferThatContradictsItselfIsRefused(offer: Offer) {
    #expect(throws: NearbyError.self) { try Offer(decoding: offer.wireForm) }
  }

  @Test(arguments: [
    offer([], files: 0), offer(["a"], files: 1, bytes: nil),
    offer(["d"], files: 5, folders: 2, bytes: 9, data: 3),
    offer((0..<1000).map(String.init), others: 2, files: 1002),
  ])
  func aConsistentOfferIsRead(offer: Offer) throws { #expect(try Offer(decoding: offer.wireForm) == offer) }

  private func entry(_ index: Int, _ name: String, _ kind: Entry.Kind, depth: Int = 0) -> SenderMessage {
    let attributes = Attributes(permissions: 0o644, modified: nil)
    return .entry(
      Entry(
        index: index, depth: depth, name: FileName(checked: name.utf8), kind: kind, attributes: attributes))
  }

  private func run(_ offer: Offer, _ history: Audit.History = .init(), _ messages: SenderMessage...) throws {
    var audit = try Audit(offer: offer, sizeLimit: nil, history: history)
    for message in [.start(.init(secret: []))] + messages { try audit.admit(message) }
  }

  @Test func comingBackGainsNothing() throws {
    let (offer, history) = (Self.offer(["d"], files: 2, folders: 1, bytes: 10), Audit.History())
    let (folder, file) = (entry(0, "d", .folder), entry(1, "a", .file(size: 10), depth: 1))
    for _ in 1...2 { try run(offer, history, folder, file) }
    for other in [entry(1, "b", .file(size: 10), depth: 1), entry(2, "b", .file(size: 10), depth: 1)] {
      #expect(throws: Violation.self) { try run(offer, history, folder, other) }
    }
    try run(offer, history, folder, entry(2, "b", .link(target: "a"), depth: 1), .finish)
  }

  @Test func everyOfferedNameMustCome() {
    let inner = entry(1, "x", .link(target: "y"), depth: 1)
    #expect(throws: Violation.self) {
      try run(Self.offer(["d", "a"], files: 1, folders: 1), .init(), entry(0, "d", .folder), inner, .finish)
    }
  }

  @Test func aCheckCarriesNoContents() {
    var offer = Self.offer(["a"], files: 1)
    offer.intent = .check
    #expect(throws: Violation.self) {
      try run(offer, .init(), entry(0, "a", .file(size: 0)), .file(index: 0))
    }
  }
}
