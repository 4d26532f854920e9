// Minimax polynomials, written by tools/polynomials.sollya. Change that script, not this file.
#pragma once

#include "compiler/builtins/math/toolkit.h"

// e^x = 1 + x + x^2 * exp_tail(x), for |x| <= 0.347. The error is relative to e^x - 1.
HELPER float exp_tail(float x) {  // relative error below 2^-26
  float sum = 0x1.6b74ap-10f;
  sum = fma(sum, x, 0x1.1227c8p-7f);
  sum = fma(sum, x, 0x1.555716p-5f);
  sum = fma(sum, x, 0x1.5554bp-3f);
  sum = fma(sum, x, 0x1.fffffep-2f);
  return sum;
}
HELPER double exp_tail(double x) {  // relative error below 2^-55
  const double square = x * x;
  double even = 0x1.28a2eb2d13ff8p-22;
  even = fma(even, square, 0x1.a019a650800c4p-16);
  even = fma(even, square, 0x1.6c16c17f44f4bp-10);
  even = fma(even, square, 0x1.55555555520d4p-5);
  double odd = 0x1.ae7b5f3aac916p-26;
  odd = fma(odd, square, 0x1.71de7f5a6692fp-19);
  odd = fma(odd, square, 0x1.a01a017863487p-13);
  odd = fma(odd, square, 0x1.11111111187a7p-7);
  return fma(fma(fma(odd, x, even), x, 0x1.555555555553bp-3), x, 0x1.0000000000005p-1);
}

// 2^x = 1 + x * exp2_tail(x), for |x| <= 1/2. The short form serves results in float.
HELPER float exp2_tail(float x) {  // relative error below 2^-28
  float sum = 0x1.3fafcp-13f;
  sum = fma(sum, x, 0x1.5f0ca6p-10f);
  sum = fma(sum, x, 0x1.3b3094p-7f);
  sum = fma(sum, x, 0x1.c6af74p-5f);
  sum = fma(sum, x, 0x1.ebfbd8p-3f);
  sum = fma(sum, x, 0x1.62e43p-1f);
  return sum;
}
HELPER double exp2_tail(double x) {  // relative error below 2^-57
  const double square = x * x;
  double even = 0x1.e97826605634ep-32;
  even = fma(even, square, 0x1.b5251f9dfa087p-24);
  even = fma(even, square, 0x1.ffcbfc67e38c9p-17);
  even = fma(even, square, 0x1.5d87fe789e574p-10);
  even = fma(even, square, 0x1.c6b08d704a12dp-5);
  double odd = 0x1.e61d4ee43b7f2p-28;
  odd = fma(odd, square, 0x1.62bfc653c7ccp-20);
  odd = fma(odd, square, 0x1.4309130f6e70cp-13);
  odd = fma(odd, square, 0x1.3b2ab6fb9fda1p-7);
  return fma(fma(fma(odd, x, even), x, 0x1.ebfbdff82c5a6p-3), x, 0x1.62e42fefa39efp-1);
}
HELPER double short_exp2_tail(double x) {  // relative error below 2^-28
  double sum = 0x1.41fe732230496p-13;
  sum = fma(sum, x, 0x1.5f3e735b97824p-10);
  sum = fma(sum, x, 0x1.3b2d49f53a22p-7);
  sum = fma(sum, x, 0x1.c6aee84d8b211p-5);
  sum = fma(sum, x, 0x1.ebfbdc3ee685p-3);
  sum = fma(sum, x, 0x1.62e430af586b1p-1);
  return sum;
}

// 10^x = 1 + x * exp10_tail(x), for |x| <= 0.151.
HELPER float exp10_tail(float x) {  // relative error below 2^-28
  float sum = 0x1.a49cd8p-3f;
  sum = fma(sum, x, 0x1.156bcap-1f);
  sum = fma(sum, x, 0x1.2bdbd8p0f);
  sum = fma(sum, x, 0x1.046f9ap1f);
  sum = fma(sum, x, 0x1.535248p1f);
  sum = fma(sum, x, 0x1.26bb1cp1f);
  return sum;
}
HELPER double exp10_tail(double x) {  // relative error below 2^-57
  const double square = x * x;
  double even = 0x1.f76b069731369p-13;
  even = fma(even, square, 0x1.4899e02e1bb06p-8);
  even = fma(even, square, 0x1.16e4deeb65739p-4);
  even = fma(even, square, 0x1.1429ffd21f9ffp-1);
  even = fma(even, square, 0x1.0470591de2b48p1);
  double odd = 0x1.2f743d4783bc9p-10;
  odd = fma(odd, square, 0x1.41165e97a3d97p-6);
  odd = fma(odd, square, 0x1.a7ed70a1b6fa3p-3);
  odd = fma(odd, square, 0x1.2bd7609fd5036p0);
  return fma(fma(fma(odd, x, even), x, 0x1.53524c73cea77p1), x, 0x1.26bb1bbb55516p1);
}

// sinh(x) = x + x^3 * sinh_tail(x^2), for |x| <= 1.
HELPER float sinh_tail(float x) {  // relative error below 2^-25
  float sum = 0x1.ab3fdp-13f;
  sum = fma(sum, x, 0x1.10f768p-7f);
  sum = fma(sum, x, 0x1.555598p-3f);
  return sum;
}
HELPER double sinh_tail(double x) {  // relative error below 2^-61
  double sum = 0x1.b52ebddfa9c53p-41;
  sum = fma(sum, x, 0x1.6118df717749ap-33);
  sum = fma(sum, x, 0x1.ae646b4d5f193p-26);
  sum = fma(sum, x, 0x1.71de3a40565e2p-19);
  sum = fma(sum, x, 0x1.a01a01a0318d8p-13);
  sum = fma(sum, x, 0x1.111111111104p-7);
  sum = fma(sum, x, 0x1.5555555555556p-3);
  return sum;
}

// log(1 + x) = x + x^2 * log_tail(x), for 1 + x between the roots of 1/2 and 2.
HELPER float log_tail(float x) {  // relative error below 2^-24
  const float square = x * x;
  float even = -0x1.252096p-3f;
  even = fma(even, square, -0x1.5358e8p-3f);
  even = fma(even, square, -0x1.0004b4p-2f);
  float odd = 0x1.6618dep-4f;
  odd = fma(odd, square, 0x1.31825ep-3f);
  odd = fma(odd, square, 0x1.98d2a8p-3f);
  return fma(fma(fma(odd, x, even), x, 0x1.5556f4p-2f), x, -0x1.fffffap-2f);
}

// With m in that range and x = (m - 1) / (m + 1), log(m) = 2 * x + x^3 * log_ratio_tail(x^2).
HELPER double log_ratio_tail(double x) {  // relative error below 2^-59
  double sum = 0x1.2f041b8e6ae61p-3;
  sum = fma(sum, x, 0x1.39a1e2daf37a5p-3);
  sum = fma(sum, x, 0x1.74663d04574f6p-3);
  sum = fma(sum, x, 0x1.c71c5214811cdp-3);
  sum = fma(sum, x, 0x1.24924941e0829p-2);
  sum = fma(sum, x, 0x1.999999997ff2bp-2);
  sum = fma(sum, x, 0x1.5555555555592p-1);
  return sum;
}

// More closely, log(m) = 2 * x + 2/3 * x^3 + x^5 * long_log_ratio_tail(x^2).
HELPER double long_log_ratio_tail(double x) {  // relative error below 2^-66
  double sum = 0x1.0e431a3cc47f4p-3;
  sum = fma(sum, x, 0x1.0f7fe08912a63p-3);
  sum = fma(sum, x, 0x1.3b1eec502348bp-3);
  sum = fma(sum, x, 0x1.745ce9e27fce6p-3);
  sum = fma(sum, x, 0x1.c71c722d673p-3);
  sum = fma(sum, x, 0x1.2492492457d62p-2);
  sum = fma(sum, x, 0x1.9999999999b3p-2);
  return sum;
}

// For results in float, log2(m) = x * short_log2_ratio(x^2).
HELPER double short_log2_ratio(double x) {  // relative error below 2^-37
  double sum = 0x1.5ce98af245069p-2;
  sum = fma(sum, x, 0x1.a58d78ccb357ep-2);
  sum = fma(sum, x, 0x1.27778008c1bb3p-1);
  sum = fma(sum, x, 0x1.ec709d12a711ap-1);
  sum = fma(sum, x, 0x1.71547652bee11p1);
  return sum;
}

// sin(x) = x + x^3 * sin_tail(x^2), for |x| a little beyond pi / 4.
HELPER float sin_tail(float x) {  // relative error below 2^-27
  float sum = -0x1.9916a8p-13f;
  sum = fma(sum, x, 0x1.1106bcp-7f);
  sum = fma(sum, x, -0x1.555544p-3f);
  return sum;
}
HELPER double sin_tail(double x) {  // relative error below 2^-57
  double sum = 0x1.5d8e3511cda67p-33;
  sum = fma(sum, x, -0x1.ae5e5471f55p-26);
  sum = fma(sum, x, 0x1.71de355f05599p-19);
  sum = fma(sum, x, -0x1.a01a019bf222ep-13);
  sum = fma(sum, x, 0x1.111111110f75dp-7);
  sum = fma(sum, x, -0x1.5555555555548p-3);
  return sum;
}

// cos(x) = 1 + x^2 * cos_tail(x^2), likewise.
HELPER float cos_tail(float x) {  // relative error below 2^-32
  float sum = 0x1.999d5ap-16f;
  sum = fma(sum, x, -0x1.6c0b0ep-10f);
  sum = fma(sum, x, 0x1.555548p-5f);
  sum = fma(sum, x, -0x1p-1f);
  return sum;
}
HELPER double cos_tail(double x) {  // relative error below 2^-63
  double sum = -0x1.8f9f4a7f5e95fp-37;
  sum = fma(sum, x, 0x1.1ee9cc8efd86fp-29);
  sum = fma(sum, x, -0x1.27e4f7d8b5054p-22);
  sum = fma(sum, x, 0x1.a01a019c684bap-16);
  sum = fma(sum, x, -0x1.6c16c16c14e48p-10);
  sum = fma(sum, x, 0x1.555555555554ap-5);
  sum = fma(sum, x, -0x1p-1);
  return sum;
}

// asin(x) = x + x^3 * asin_tail(x^2), for |x| <= 1/2.
HELPER float asin_tail(float x) {  // relative error below 2^-27
  float sum = 0x1.5959aap-5f;
  sum = fma(sum, x, 0x1.8c415ap-6f);
  sum = fma(sum, x, 0x1.747b72p-5f);
  sum = fma(sum, x, 0x1.330206p-4f);
  sum = fma(sum, x, 0x1.5555c8p-3f);
  return sum;
}
HELPER double asin_tail(double x) {  // relative error below 2^-55
  const double square = x * x;
  double even = -0x1.09d3283354289p-6;
  even = fma(even, square, 0x1.abcf5cd7f42b6p-8);
  even = fma(even, square, 0x1.c6fdc1aaa59bcp-7);
  even = fma(even, square, 0x1.6e89f440197a8p-6);
  even = fma(even, square, 0x1.6db6db427a4f8p-5);
  double odd = 0x1.056d6c811bcb5p-5;
  odd = fma(odd, square, 0x1.3ff4a9908979ep-6);
  odd = fma(odd, square, 0x1.8ec2fca6002c5p-7);
  odd = fma(odd, square, 0x1.1c6be1a68770bp-6);
  odd = fma(odd, square, 0x1.f1c72c38fb342p-6);
  return fma(fma(fma(odd, x, even), x, 0x1.333333336e80fp-4), x, 0x1.555555555539p-3);
}

// atan(x) = x + x^3 * atan_tail(x^2), for |x| <= 1.
HELPER float atan_tail(float x) {  // relative error below 2^-25
  const float square = x * x;
  float even = -0x1.0c23fep-6f;
  even = fma(even, square, -0x1.3553f4p-4f);
  even = fma(even, square, -0x1.230abp-3f);
  float odd = 0x1.7ec1c4p-9f;
  odd = fma(odd, square, 0x1.61f756p-5f);
  odd = fma(odd, square, 0x1.b4dfdcp-4f);
  return fma(fma(fma(odd, x, even), x, 0x1.9978eep-3f), x, -0x1.5554dcp-2f);
}
HELPER double atan_tail(double x) {  // relative error below 2^-54
  const double square = x * x;
  double even = -0x1.53e5c943fcb72p-16;
  even = fma(even, square, -0x1.312a3f0e71ebep-10);
  even = fma(even, square, -0x1.2cf76bf2540fcp-7);
  even = fma(even, square, -0x1.a726a91b7190fp-6);
  even = fma(even, square, -0x1.4f4521ca58d07p-5);
  even = fma(even, square, -0x1.ad32ba4e0d1bep-5);
  even = fma(even, square, -0x1.11089d02de0f5p-4);
  even = fma(even, square, -0x1.745d02310537cp-4);
  even = fma(even, square, -0x1.2492491fa2135p-3);
  double odd = 0x1.d3bb114143b65p-13;
  odd = fma(odd, square, 0x1.f96cc734beb9bp-9);
  odd = fma(odd, square, 0x1.162c3d98154c6p-6);
  odd = fma(odd, square, 0x1.1715db01a0e8ep-5);
  odd = fma(odd, square, 0x1.7ee3f62d7aa55p-5);
  odd = fma(odd, square, 0x1.e1781735b8a31p-5);
  odd = fma(odd, square, 0x1.3b12b2e8e2d49p-4);
  odd = fma(odd, square, 0x1.c71c709e19f6ap-4);
  return fma(fma(fma(odd, x, even), x, 0x1.999999998411p-3), x, -0x1.555555555544cp-2);
}

// erfc(x) = e^(-x * erf_exponent(x)), for 0 <= x <= 4.
HELPER float erf_exponent(float x) {  // relative error below 2^-23
  const float square = x * x;
  float even = -0x1.b20296p-17f;
  even = fma(even, square, -0x1.31996ep-11f);
  even = fma(even, square, 0x1.8da114p-15f);
  even = fma(even, square, 0x1.a526a6p-4f);
  float odd = 0x1.48473p-21f;
  odd = fma(odd, square, 0x1.eccf3ap-14f);
  odd = fma(odd, square, 0x1.8ca14ap-10f);
  odd = fma(odd, square, -0x1.3c119cp-6f);
  return fma(fma(fma(odd, x, even), x, 0x1.45f262p-1f), x, 0x1.20dd76p0f);
}

// erf(x) = x + x * erf_tail(x^2), for |x| <= 1.
HELPER double erf_tail(double x) {  // relative error below 2^-56
  const double square = x * x;
  double even = 0x1.d6e3ddfeb1f49p-27;
  even = fma(even, square, 0x1.b97e44280cfb9p-20);
  even = fma(even, square, 0x1.f9a2b75531772p-14);
  even = fma(even, square, 0x1.565bccf7e2856p-8);
  even = fma(even, square, 0x1.ce2f21a0408d1p-4);
  double odd = -0x1.ab15c51d2ebebp-31;
  odd = fma(odd, square, -0x1.5bfe76384472p-23);
  odd = fma(odd, square, -0x1.f4ca204c771c5p-17);
  odd = fma(odd, square, -0x1.c02db0149d904p-11);
  odd = fma(odd, square, -0x1.b82ce311ee09bp-6);
  return fma(fma(fma(odd, x, even), x, -0x1.812746b0379b2p-2), x, 0x1.06eba8214db68p-3);
}

// With r = a / (a + 2), erfc(a) = e^(-a^2) * (1 - r) * (1 + r * erfc_tail(r - 1/2)), until that underflows.
HELPER float erfc_tail(float x) {  // relative error below 2^-25
  const float square = x * x;
  float even = -0x1.2239fap-7f;
  even = fma(even, square, -0x1.086cd4p-6f);
  even = fma(even, square, 0x1.9cc9e6p-5f);
  even = fma(even, square, -0x1.822a9cp-5f);
  float odd = 0x1.8941b8p-6f;
  odd = fma(odd, square, -0x1.1c2224p-4f);
  odd = fma(odd, square, 0x1.b21f92p-4f);
  odd = fma(odd, square, -0x1.93f192p-3f);
  return fma(fma(fma(odd, x, even), x, 0x1.2a3f24p-1f), x, -0x1.f4f31cp-1f);
}
HELPER double erfc_tail(double x) {  // relative error below 2^-55
  const double square = x * x;
  double even = -0x1.64f98501013f5p-6;
  even = fma(even, square, -0x1.719daab156dp-7);
  even = fma(even, square, 0x1.179885459a672p-4);
  even = fma(even, square, -0x1.21fcd87a541e7p-4);
  even = fma(even, square, 0x1.4ed17fc1cbc15p-6);
  even = fma(even, square, 0x1.05b713d0cad1ep-5);
  even = fma(even, square, -0x1.b5aff3dd63473p-5);
  even = fma(even, square, 0x1.670996cd882d9p-5);
  even = fma(even, square, -0x1.1a4553c8bd405p-6);
  even = fma(even, square, -0x1.fa81b25ec4b39p-7);
  even = fma(even, square, 0x1.9c7d895f3e99fp-5);
  even = fma(even, square, -0x1.8227b33fe1e1cp-5);
  double odd = 0x1.9a6d3c8ce9163p-7;
  odd = fma(odd, square, -0x1.287089d2f56cbp-4);
  odd = fma(odd, square, 0x1.604d3fa65a039p-4);
  odd = fma(odd, square, -0x1.813e4baa96152p-6);
  odd = fma(odd, square, -0x1.56b85db60a2b5p-5);
  odd = fma(odd, square, 0x1.c82d4558acecbp-5);
  odd = fma(odd, square, -0x1.9d3dd3f559928p-6);
  odd = fma(odd, square, -0x1.22493eeff9946p-6);
  odd = fma(odd, square, 0x1.aa6f4a942a144p-5);
  odd = fma(odd, square, -0x1.385b8cc9f8089p-4);
  odd = fma(odd, square, 0x1.b4bfd690d1507p-4);
  odd = fma(odd, square, -0x1.93fdf2810912bp-3);
  return fma(fma(fma(odd, x, even), x, 0x1.2a3f2c40b0235p-1), x, -0x1.f4f31c95a7114p-1);
}
