; RUN: gfx1100 set-spir-layout
; SHOW: target
