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
    offer.names = names.map { FileName(checked: Array($0.utf8)) }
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
        index: index, depth: depth, name: FileName(checked: Array(name.utf8)), kind: kind,
        attributes: attributes))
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

  /// A run in which the receiver has said that it holds `vouching` files of the folder d, whose entry claims `runs`.
  private func run(
    _ offer: Offer, _ history: Audit.History, vouching count: Int, claiming runs: [Range<Int>],
    _ rest: SenderMessage...
  ) throws {
    guard case .entry(var folder) = entry(0, "d", .folder) else { return }
    folder.heldFiles = runs
    let summary = FolderSummary(index: 0, depth: 0, name: folder.name, files: .init(fileCount: count))
    var audit = try Audit(offer: offer, sizeLimit: nil, history: history)
    for message in [.start(.init(secret: [])), SenderMessage.folders([summary])] { try audit.admit(message) }
    audit.vouch(for: count > 0 ? [summary] : [])
    for message in [.entry(folder)] + rest { try audit.admit(message) }
  }

  @Test func onlyWhatTheReceiverHoldsMayBeLeftOut() throws {
    var offer = Self.offer(["d"], files: 3, folders: 1, bytes: 10)
    offer.intent = .mirror
    let link = entry(2, "l", .link(target: "a"), depth: 1)
    try run(offer, .init(), vouching: 2, claiming: [1..<2, 3..<4], link, .finish)
    for (count, runs) in [(0, [1..<3]), (2, [1..<4]), (2, [1..<2]), (2, [3..<5]), (4, [1..<5])] {
      #expect(throws: Violation.self) { try run(offer, .init(), vouching: count, claiming: runs) }
    }
    #expect(throws: Violation.self) { try run(offer, .init(), vouching: 2, claiming: [1..<3], link) }
    #expect(throws: Violation.self) { try run(offer, .init(), vouching: 2, claiming: [1..<3], .finish) }
  }

  @Test func whatWasLeftOutCountsWhenALaterRunAnnouncesIt() throws {
    let (offer, history) = (Self.offer(["d"], files: 2, folders: 1, bytes: 10), Audit.History())
    try run(offer, history, vouching: 2, claiming: [1..<3])
    let folder = entry(0, "d", .folder)
    for other in [
      entry(1, "a", .file(size: 11), depth: 1), entry(1, "a", .folder, depth: 1),
      entry(1, "a", .file(size: 1)),
    ] {
      #expect(throws: Violation.self) { try run(offer, history, folder, other) }
    }
    try run(offer, history, folder, entry(1, "a", .file(size: 10), depth: 1))
  }

  @Test func foldersAreAskedAboutWithinTheOfferAndBeforeAnyEntry() {
    let offer = Self.offer(["d"], files: 1, folders: 1)
    let (top, deep) = (
      FolderSummary(index: 0, depth: 0, name: offer.names[0]),
      FolderSummary(index: 0, depth: 1, name: offer.names[0])
    )
    #expect(throws: Violation.self) { try run(offer, .init(), .folders([deep])) }
    #expect(throws: Violation.self) { try run(offer, .init(), .folders([top, deep])) }
    #expect(throws: Violation.self) { try run(offer, .init(), entry(0, "d", .folder), .folders([top])) }
  }

  @Test func aFolderBesideTheOfferIsNotAskedAbout() throws {
    let others = try ["x", "y"].map { FolderSummary(index: 0, depth: 0, name: try FileName($0)) }
    let (named, open) = (
      Self.offer(["d"], files: 1, folders: 3), Self.offer(["d"], others: 1, files: 1, folders: 3)
    )
    #expect(throws: Violation.self) { try run(named, .init(), .folders([others[0]])) }
    try run(open, .init(), .folders([others[0]]))
    #expect(throws: Violation.self) { try run(open, .init(), .folders(others)) }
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
