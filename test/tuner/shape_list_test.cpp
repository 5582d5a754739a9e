// Shape lists as people type and save them.
#include "library/tuner/shapes/shape_list.hpp"

#include <gtest/gtest.h>

#include "library/database/entry.hpp"
#include "library/platform/files.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::tuner {
namespace {

using test::Mentions;

std::string Read(std::string_view bytes, std::string* note = nullptr) {
  std::string text;
  const auto keep = [&](std::string_view said) {
    if (note != nullptr) *note = said;
  };
  for (const ListedShape& row : ParseShapeList(bytes, keep)) {
    text += ToString(database::EntryKey{row.type.value_or(DataType::kFloat),
                                        row.mode.value_or(MathMode::kFp32), row.transpose_a,
                                        row.transpose_b, row.shape}) +
            ToString(row.details);
    text += row.count ? " *" + std::to_string(*row.count) + ";" : ";";
  }
  return text;
}

std::string Utf16(std::string_view ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : ascii)
    bytes += big_endian ? std::string{0, letter} : std::string{letter, 0};
  return bytes;
}

TEST(ShapeList, EveryWayOfSavingGivesTheSameRows) {
  const std::vector<std::string> lists = {
      "512 64 256 NT\n10 500 64 TN\n",
      "  512   64  256  nt\n\n\n10 500 64 tn",
      "512,64,256,NT\r\n10,500,64,TN\r\n",
      "512;64;256;N;T\r10;500;64;T;N\r",
      "512\t64\t256\tNT\n\t\t\t\n10\t500\t64\tTN\n",
      "512x64x256 NT\n10 X 500 X 64 TN\n",
      "512\303\22764\303\227256\302\240NT\n10*500*64 TN\n",
      "\357\273\277512, 64, 256, NT\n10, 500, 64, TN\n",
      "# my shapes\n512 64 256 NT # hot\n// cold\n10 500 64 TN\n",
      "Shapes of run 7\n\nM,N,K,Transposes\n512,64,256,NT\n,,,\n10,500,64,TN\n",
      "layer,k,n,m,TransA,TransB\n\"fc 1, in\",256,64,512,N,T\nfc2,64,500,10,T,N\n",
      "\"m\";\"n\";\"k\";\"transposes\"\n\"512\";\"64\";\"256\";\"NT\"\n10,00;500,00;64,00;TN\n",
      "2026-12-25\nLlama 7B on 8x GPUs\n(512, 64, 256, 'NT'),\n[10, 500, 64, TN]\n",
      "#,K (depth),M (rows),N (columns),trans\n1,256,512,64,NT\n2,64,10,500,TN\n",
      "# m n k\n512 64 256 NT\n10 500 64 TN\n",
      "name\tm\tn\tk\topA\topB\n12\" disk\t512\t64\t256\tN\tT\n3\" x\t10\t500\t64\tT\tN\n",
      "layer,m,n,k,trans\na,512,64,256,NT\nb,10,500,64,TN\nTotal,522,564,320,\n",
      "m=512 n=64 k=256 NT\nK=64 N=500 M=10 transposes=TN\n",
      "64 512 256 TN row-major\n10 500 64 TN column-major\n",
      "|m|n|k|transposes|\n|-|-|-|-|\n| 512 | 64 | 256 | NT |\n| 10 | 500 | 64 | TN |\n",
      Utf16("m\tn\tk\ttransposes\r\n512\t64\t256\tNT\r\n10\t500\t64\tTN\r\n", false),
      Utf16("512 64 256 NT\n10 500 64 TN", true),
  };
  for (const std::string& list : lists) {
    EXPECT_EQ(Read(list), "float fp32 NT 512x64x256;float fp32 TN 10x500x64;") << list;
  }
}

TEST(ShapeList, ReadsARecordWithOrWithoutItsHeader) {
  const std::string rows = "8 9 10 CN complex-float fp32 4 1000\n1 2 3 NN float split 1 7\n";
  const std::string expected = "complex-float CN 8x9x10 batch 4 *1000;float split NN 1x2x3 *7;";
  EXPECT_EQ(Read(rows), expected);
  EXPECT_EQ(Read("m n k transposes type mode batch count\n" + rows), expected);
  EXPECT_EQ(Read("# m n k transposes type mode batch count\n" + rows), expected);
}

TEST(ShapeList, TypesHaveTheirCommonNames) {
  EXPECT_EQ(Read("1 2 3 FP16\n1 2 3 DGEMM\n1 2 3 bf16 batch=5 count=6"),
            "half NN 1x2x3;double NN 1x2x3;bfloat16 NN 1x2x3 batch 5 *6;");
}

TEST(ShapeList, OtherToolsTablesAreReadAndTheirOtherColumnsNamed) {
  for (const auto& [table, rows, ignored] : std::initializer_list<std::array<std::string, 3>>{
           // DeepBench.
           {"Net,M,N,K,A Transpose,B Transpose\nx,48,16,80,T,N", "float fp32 TN 48x16x80;", "Net"},
           // aiter.
           {"B,M,N,K,us\n12,48,16,80,3.5", "float fp32 NN 48x16x80 batch 12;", "us"},
           // hipBLASLt.
           {"Is supported 1 / Total solutions: 1\n"
            "[0]:transA,transB,batch_count,m,n,k,alpha,lda,beta,a_type,b_type,d_type,"
            "activation_type,bias_vector,hipblaslt-GB/s\n"
            "    T,N,1,48,16,80,1,96,0.5,f16_r,f16_r,f32_r,gelu,1,12.5\n"
            "    --Solution index: 7\n",
            "half TN 48x16x80 output_type=float lda=96 beta=1 bias=row activation=gelu;",
            "hipblaslt-GB/s"},
           // CUTLASS's profiler.
           {"Problem,m,n,k,A,B,C,D,beta,batch_count,cta_m\n"
            "1,48,16,80,bf16:row,bf16:column,void:column,f32:column,0,2,128\n"
            "2,48,16,80,tf32:column,tf32:row,f32:row,f32:row,0,1,128\n",
            "bfloat16 TN 48x16x80 batch 2 output_type=float;"
            "float tf32 NT 16x48x80 output_type=float;",
            "Problem, cta_m"},
           {",m,n,k,C,Transposed?\n0,1,2,3,64,yes", "float fp32 NN 1x2x3;",
            "no. 1, C, Transposed?"}}) {
    std::string note;
    EXPECT_EQ(Read(table, &note), rows);
    EXPECT_EQ(note, "ignored columns: " + ignored);
  }
}

TEST(ShapeList, TotalsAreSkippedByNameAndLayersThatEndAlikeAreRead) {
  std::string note;
  EXPECT_EQ(Read("layer,m,n,k\nloss_total,16,8,4\nHead Total,16,8,4\nMean,16,8,4\n", &note),
            "float fp32 NN 16x8x4;");
  EXPECT_EQ(note, "rows skipped as totals: Head Total, Mean");
}

TEST(ShapeList, RowMajorTurnsTheDetailsToo) {
  EXPECT_EQ(Read("4 8 16 NT row-major lda=20 offset_b=1 bias=column"),
            "float fp32 TN 8x4x16 offset_a=1 ldb=20 bias=row;");
}

TEST(ShapeList, WhatIsWrongOrAmbiguousNamesItsLineAndCause) {
  for (const auto& [row, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"64 64", "three sizes"},
           {"64 64 64 8", "batch=N or count=N"},
           {"1,024,64,64", "\"64\" is a fourth number"},
           {"1.024 64 64", "thousands separators"},
           {"1,024 64 64", "thousands separators"},
           {"64 0 64", "at least 1"},
           {"64 -1 64", "at least 1"},
           {"64 64 6O", "\"6O\""},
           {"64 64 99999999999999999999", "too large"},
           {"4k 4k 4k NT", "\"4k\""},
           {"4096^3", "\"4096^3\""},
           {"1024/512/64 NT", "\"1024/512/64\""},
           {"64 64 64 double tf32", "float only"},
           {"64 64 64 batch=2 batch=3", "contradicts"},
           {"64 64 64 activation=tanh", "none of none, relu"},
           {"64 64 64 batch=99999999 listed=yes", "more than a list"},
           {"64 64 64 T", "give both"},
           {"64 64 64 NN quad", "\"quad\""},
           {"64 64 64 NN float fp32 8", "batch=N or count=N"},
           {std::string("PK\3\4\0\0", 6), "not text"}}) {
    const std::string list = "8 8 8\n\n" + row;
    const std::string message = test::MessageOf([&] { ParseShapeList(list); });
    EXPECT_TRUE(Mentions(message, "line 3: ")) << row;
    EXPECT_TRUE(Mentions(message, cause)) << row;
  }
}

TEST(ShapeList, ATablesOwnColumnsMayHoldAnyText) {
  EXPECT_EQ(Read("layer,m,n,k,note,count\n"
                 "conv #3,1,2,3,a;b\tc,4\n"
                 "# 9,9,9,9\n"
                 "\"fc\n# two\",5,6,7,http://x/#y,8 # hot\n"),
            "float fp32 NN 1x2x3 *4;float fp32 NN 5x6x7 *8;");
}

TEST(ShapeList, ARowThatIsDamagedIsNeverSkipped) {
  for (const char* row :
       {"#DIV/0!,64,256,NT", "512,64,256,N&amp;T", "512,64,256,\"NT", "5,6,7,N\tX"}) {
    for (const std::string head : {"m,n,k,transposes\n", "1,2,3\n"}) {
      if (head[0] == '1' && Mentions(row, "\"")) continue;
      EXPECT_TRUE(Mentions(test::MessageOf([&] { ParseShapeList(head + row); }), "line 2: "))
          << row;
    }
  }
}

TEST(ShapeList, AFilesFaultsNameTheFile) {
  const test::ScopedFolder folder;
  const std::string path = folder.Path("shapes.csv");
  const auto message = [&] { return test::MessageOf([&] { ReadShapeList(path); }); };
  EXPECT_TRUE(Mentions(message(), path + ": there is no such file"));
  platform::WriteFileAtomically(path, "m,n,k\n");
  EXPECT_TRUE(Mentions(message(), path + ": no shapes"));
  for (const std::string line : {"GemmTunableOp_float_NT,nt_48_16_80,Default,0.25",
                                 "onednn_verbose,exec,cpu,matmul,,,48x80:80x16,0.5"}) {
    platform::WriteFileAtomically(path, line);
    EXPECT_TRUE(Mentions(message(), line));
    EXPECT_TRUE(Mentions(message(), "512 64 256 NT"));
  }
  platform::WriteFileAtomically(path, "m,n,k\n1,2\n");
  EXPECT_TRUE(Mentions(message(), path + ": line 2"));
}

}  // namespace
}  // namespace clgemm::tuner
