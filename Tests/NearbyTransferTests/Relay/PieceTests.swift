import NearbySystem
import Testing

@testable import NearbyTransfer

@Suite struct PieceTests {
  private let files: [[UInt8]] = [700_000, 0, 5000, 9000, 300_000].map { (size: Int) in
    size == 300_000 ? Array(repeating: 7, count: size) : .random(count: size)
  }

  /// The blocks of one run, which has its own secret and cuts its data after so many bytes.
  private func blocks(of indices: [Int], cutting size: Int, padding: Int = 0) -> [[UInt8]] {
    let digester = Digester(secret: .random(count: Digester.secretBytes))
    return indices.flatMap { index in
      [SenderMessage.file(index: index).encoded]
        + stride(from: 0, to: files[index].count, by: size).map { start in
          files[index][start...].prefix(size).withUnsafeBytes {
            SenderMessage.data(digester.digest(of: $0), $0).encoded
          }
        } + [SenderMessage.offer(Array(repeating: 1, count: padding)).encoded]
    }
  }

  private func cuts(of blocks: [[UInt8]]) throws -> [PieceCutter.Cut] {
    var cutter = PieceCutter(starts: PieceCutter.starts(ofSizes: files.map { UInt64($0.count) }))
    return try blocks.flatMap { block in try block.withUnsafeBytes { try cutter.add($0) } } + cutter.flush()
  }

  @Test(arguments: [false, true], [0, 600_000])
  func stepsAreSplicedIntoTheVeryBytesThatWereCut(compresses: Bool, padding: Int) throws {
    // A file that changes is sent anew.
    let blocks = blocks(of: [0, 1, 2, 2, 3, 0, 4, 4], cutting: 100_001, padding: padding)
    let packer = try PiecePacker(compresses: compresses)
    var (splicer, spliced) = (Splicer(), [UInt8]())
    for cut in try cuts(of: blocks) {
      let step = RelayMessage.Step(
        script: try packer.pack(cut.script), filling: .enclosed(try packer.piece(of: cut.piece).packed))
      let framed = RelayMessage.step(step).framed
      let read = try ByteReader.reading(Array(framed.dropFirst(MessageHeader.size))) {
        try RelayMessage(type: framed[0], payload: &$0)
      }
      #expect(read == .step(step))
      spliced += try splicer.splice(step.script, with: packer.piece(of: cut.piece).packed)
    }
    #expect(spliced.withUnsafeBytes { Array($0) } == blocks.reduce([], +))
  }

  @Test func runsThatDifferInAllElseHaveTheSamePieces() throws {
    let whole = try cuts(of: blocks(of: [0, 1, 2, 3, 4], cutting: 250_000)).filter { !$0.piece.isEmpty }
    let other = try cuts(of: blocks(of: [0, 2, 3, 4], cutting: 33_333, padding: 99)).filter {
      !$0.piece.isEmpty
    }
    #expect(whole.map(\.cell) == [0, 1, 2, 3])
    #expect(whole.map(\.piece) == other.map(\.piece))
    // One that has the first file shares all but the cell in which that ends.
    let rest = try cuts(of: blocks(of: [2, 3, 4], cutting: 250_000)).filter { !$0.piece.isEmpty }
    #expect(rest.map { cut in whole.contains { $0.piece == cut.piece } } == [false, true])
  }

  @Test func aPieceIsNamedByTheSHA256OfItsPackedBytes() throws {
    let piece = try PiecePacker(compresses: true).piece(of: [])
    #expect(piece.packed == [0])
    #expect(
      RelayMessage.want(piece.name).framed.hex
        == "38000020" + "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d")
  }

  @Test(
    arguments: [([0, 5, 1], [0]), ([0, 0, 2], [0, 1]), ([0, 0, 1], [0, 1, 2]), ([9, 0, 0], [0])]
      as [([UInt8], [UInt8])])
  func aScriptThatDoesNotFitItsPieceIsRefused(script: [UInt8], piece: [UInt8]) {
    var splicer = Splicer()
    #expect(throws: MalformedData.self) { _ = try splicer.splice(script, with: piece) }
  }

  @Test func aMemberKeepsOnlyNamedPiecesAndOnlyTheLatest() throws {
    var store = PieceStore()
    let names = (0...UInt64(RelayLimits.keptSteps)).map { PieceName(words: SIMD4(repeating: $0)) }
    store.put([1], named: names[0])
    #expect(store[names[0]] == nil)
    for name in names {
      try store.take(.step(.init(script: [], filling: .named(name))))
      #expect(store.useStep() == nil)
      store.put([2], named: name)
      #expect(store.useStep()?.piece == [2])
    }
    #expect(names.map { store[$0] != nil } == [false] + repeatElement(true, count: RelayLimits.keptSteps))
    let empty = RelayMessage.step(.init(script: [], filling: .enclosed([])))
    for _ in 0..<RelayLimits.openSteps.upperBound { try store.take(empty) }
    #expect(throws: Violation.self) { try store.take(empty) }
  }

  @Test func aSenderThatReadsNoReportsIsRefusedBeforeTheyFillTheMemory() throws {
    var store = PieceStore()
    let empty = RelayMessage.step(.init(script: [], filling: .enclosed([])))
    for _ in 0...RelayLimits.unsentReports {
      try store.take(empty)
      _ = store.useStep()
    }
    #expect(throws: Violation.self) { try store.take(empty) }
  }
}
