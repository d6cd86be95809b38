import Foundation
import Testing

/// A quick, repeatable share of what `make fuzz` does at length.
@Suite struct ParserTests {
  /// SplitMix64.
  private struct SeededGenerator: RandomNumberGenerator {
    var state: UInt64 = 0

    mutating func next() -> UInt64 {
      state &+= 0x9E37_79B9_7F4A_7C15
      let mixed = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
      let result = (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
      return result ^ result >> 31
    }
  }

  private static let findings: URL = URL(filePath: #filePath).appending(path: "../../../fixtures/fuzz")
    .standardized

  @Test(arguments: Parser.all)
  func acceptsItsSeeds(parser: Parser) throws {
    for seed in try parser.seeds() { #expect(throws: Never.self) { try parser.read(seed) } }
  }

  @Test(arguments: Parser.all)
  func survivesDamagedSeeds(parser: Parser) throws {
    var random = SeededGenerator()
    let seeds = try parser.seeds()
    for round in 0..<1000 {
      var input = seeds[round % seeds.count]
      for _ in 0...(round % 3) {
        let start = Int.random(in: 0...input.count, using: &random)
        let end = min(start + Int.random(in: 0...2, using: &random), input.count)
        let byte = [0, 0x7F, 0xFF, UInt8.random(in: 0...255, using: &random)][round % 4]
        input.replaceSubrange(start..<end, with: repeatElement(byte, count: [0, 1, 1, 2, 9][round % 5]))
      }
      #expect(parser.fault(on: input) == nil, "for \(input)")
    }
  }

  @Test(arguments: Parser.all)
  func survivesEveryInputThatOnceFailed(parser: Parser) throws {
    let files = try FileManager.default.contentsOfDirectory(
      at: Self.findings, includingPropertiesForKeys: nil)
    for file in files where file.lastPathComponent.hasPrefix("\(parser.name)-") {
      #expect(parser.fault(on: Array(try Data(contentsOf: file))) == nil, "for \(file.lastPathComponent)")
    }
  }
}
