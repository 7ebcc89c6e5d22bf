; RUN: aarch64 set-triple
; SHOW: target triple
