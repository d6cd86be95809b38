import Foundation
import Nearby
import NearbySystem
import Testing

@testable import NearbyLocalSend

/// Made once, since RSA keys are slow to make.
let certificates: [LocalSendCertificate] = (0..<2).map { _ in try! LocalSendCertificate() }

func withScratchFolder<Value>(_ body: (String) async throws -> Value) async throws -> Value {
  let folder = FileManager.default.temporaryDirectory.appendingPathComponent("localsend-\(UUID())")
  try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
  defer { try? FileManager.default.removeItem(at: folder) }
  return try await body(folder.path)
}

@Suite struct CertificateTests {
  private let text: String = String(decoding: certificates[0].encoded, as: UTF8.self)

  @Test func itIsMadeOnceAndADamagedOneIsLeftAlone() async throws {
    try await withScratchFolder { folder in
      let path = folder + "/new/certificate"
      #expect(
        try LocalSendCertificate(storedAt: path).fingerprint
          == LocalSendCertificate(storedAt: path).fingerprint)
      try Data("junk".utf8).write(to: URL(fileURLWithPath: path))
      #expect(
        #expect(throws: NearbyError.self) { try LocalSendCertificate(storedAt: path) }?.code == .damagedFile)
      #expect(FileManager.default.contents(atPath: path) == Data("junk".utf8))
    }
  }

  @Test func itSurvivesAnEditorOnWindows() throws {
    let saved = "\u{FEFF}\r\n" + text.replacingOccurrences(of: "\n", with: "\r\n")
    #expect(try LocalSendCertificate(decoding: Array(saved.utf8)).fingerprint == certificates[0].fingerprint)
  }

  @Test func aLaterVersionACutFileAndAnotherKeyAreDamage() {
    let damaged = [
      text.replacingOccurrences(of: "nearby-localsend 1", with: "nearby-localsend 2"),
      String(text.dropLast(200)),
      text.replacingOccurrences(of: certificates[0].keyPEM, with: certificates[1].keyPEM), "",
    ]
    for contents in damaged {
      #expect(throws: MalformedData.self) { try LocalSendCertificate(decoding: Array(contents.utf8)) }
    }
  }
}
