import FoundationEssentials

/// The parser that `NEARBY_FUZZ_PARSER` names.
private let parser: Parser? = Parser.all.first {
  $0.name == ProcessInfo.processInfo.environment["NEARBY_FUZZ_PARSER"]
}

/// Runs before libFuzzer reads its corpus. With no parser chosen, it writes `NAME/seed-N` for each parser
/// into the current folder.
@_cdecl("LLVMFuzzerInitialize")
public func prepare(_ count: UnsafeMutableRawPointer, _ arguments: UnsafeMutableRawPointer) -> CInt {
  guard parser == nil else { return 0 }
  do {
    for parser in Parser.all {
      try FileManager.default.createDirectory(atPath: parser.name, withIntermediateDirectories: true)
      for (number, seed) in try parser.seeds().enumerated() {
        try Data(seed).write(to: URL(filePath: "\(parser.name)/seed-\(number)"))
      }
    }
  } catch {
    fatalError("cannot write the seeds: \(error)")
  }
  return 0
}

@_cdecl("LLVMFuzzerTestOneInput")
public func test(_ start: UnsafeRawPointer, _ count: Int) -> CInt {
  let input = Array(UnsafeRawBufferPointer(start: start, count: count))
  if let fault = parser?.fault(on: input) { fatalError("a promise is broken: \(fault)") }
  return 0
}
